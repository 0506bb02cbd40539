#include "client/cli/saccades/simulation_pictures.h"

#include <opencv2/imgproc.hpp>

#include "client/cli/drawing/charts.h"
#include "src/media/still/png_writer.h"

namespace fovea {
namespace {

std::string SvgArrow(cv::Point2d from, cv::Point2d along) {
  const cv::Point2d tip = from + along;
  const cv::Point2d back = along * (-5 / std::max(cv::norm(along), 7.0));
  const cv::Point2d side(back.y / 2, -back.x / 2);
  const cv::Point2d left = tip + back + side;
  const cv::Point2d right = tip + back - side;
  return fmt::format(
      "<circle cx='{0:.1f}' cy='{1:.1f}' r='1.5'/><path d='M{0:.1f} {1:.1f}L{2:.1f} {3:.1f}M{4:.1f} {5:.1f}L{2:.1f} "
      "{3:.1f}L{6:.1f} {7:.1f}' fill='none' stroke='#0072b2' stroke-width='1.3'/>\n",
      from.x, from.y, tip.x, tip.y, left.x, left.y, right.x, right.y);
}

}  // namespace

std::string LearningCurveSvg(const std::vector<CurvePoint>& curve) {
  Chart::Line direct{"direct"};
  Chart::Line error{"error", 1};
  double largest_error = 1;
  for (const auto& [run, accuracy] : curve) {
    direct.points.emplace_back(run, accuracy.direct_percent);
    error.points.emplace_back(run, accuracy.mean_error_pixels);
    largest_error = std::max(largest_error, accuracy.mean_error_pixels);
  }
  const double runs = std::max(curve.back().run, 3U);
  return ChartsSvg({{"Saccades that end in the fovea, %", "runs", {0, 0, runs, 100}, {direct}},
                    {"Mean landing error, pixels", "runs", {0, 0, runs, largest_error}, {error}}});
}

absl::StatusOr<std::string> MapArrowsSvg(CalibrateStream& stream, const HeadOptions& head) {
  constexpr double kCell = 36;
  constexpr int kCellsAlongLongerSide = 17;
  const double cell_pixels = 1.0 * std::max(head.view.width, head.view.height) / kCellsAlongLongerSide;
  const int columns = static_cast<int>((head.view.width / cell_pixels - 0.5) / 2);
  const int rows = static_cast<int>((head.view.height / cell_pixels - 0.5) / 2);
  const cv::Point2d view_centre = head.Describe().PixelOf({});
  std::vector<cv::Point2d> cells;
  v1::MapQuery query;
  for (int y = -rows; y <= rows; ++y) {
    for (int x = -columns; x <= columns; ++x) {
      *query.add_cases() = CaseToProto(view_centre + cells.emplace_back(x, y) * cell_pixels, {});
    }
  }
  FOVEA_ASSIGN_OR_RETURN(const v1::MapAnswers answers, stream.Query(std::move(query)));
  std::vector<cv::Point2d> turns;
  double longest = 0;
  for (const v1::Motion& move : answers.moves()) {
    turns.emplace_back(move.pan() / head.UnitsPerDegree()[kPan], -move.tilt() / head.UnitsPerDegree()[kTilt]);
    longest = std::max(longest, cv::norm(turns.back()));
  }

  const cv::Size2d view = cv::Size2d(head.view) * (kCell / cell_pixels);
  const cv::Size size(std::max(cvRound(view.width) + 70, 600), cvRound(view.height) + 100);
  const cv::Point2d centre(size.width / 2.0, size.height / 2.0 + 15);
  std::string body =
      SvgText(
          {centre.x, 24}, "middle",
          fmt::format("The move for each place of the view. The longest is {:.1f} degrees; the circle is the fovea.",
                      longest)) +
      fmt::format(
          "<g fill='none' stroke='#999'><rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}'/>"
          "<circle cx='{}' cy='{}' r='{:.1f}'/></g>\n",
          centre.x - view.width / 2, centre.y - view.height / 2, view.width, view.height, centre.x, centre.y,
          kFoveaRadius * view.width / 2);
  for (size_t i = 0; i < std::min(cells.size(), turns.size()); ++i) {
    body += SvgArrow(centre + cells[i] * kCell, turns[i] * (kCell / std::max(longest, 1e-9)));
  }
  return SvgDocument(size, body);
}

absl::StatusOr<std::string> HeadPathPng(SimulatedHead& head) {
  constexpr size_t kDrawnMoves = 16;
  const Camera& camera = head.camera();
  const Device device = head.options().Describe();
  const auto on_wall = [&](Offset offset, Pose pose) {
    return cv::Point(camera.OnWall(camera.lens().DirectionOf(device.PixelOf(offset), pose)));
  };
  cv::Mat3b picture;
  camera.wall().convertTo(picture, CV_8U, 0.6);

  const std::deque<Pose>& stops = head.latest_stops();
  const cv::Scalar white(255, 255, 255);
  std::vector<cv::Point> outline;
  for (int degrees = 0; degrees < 360; degrees += 15) {
    const Offset round(std::cos(degrees * CV_PI / 180), std::sin(degrees * CV_PI / 180));
    outline.push_back(on_wall(round.mul(device.Corner()) / cv::norm(round, cv::NORM_INF), stops.back()));
  }
  cv::polylines(picture, outline, /*isClosed=*/true, white, 1, cv::LINE_AA);
  const size_t first = stops.size() - std::min(stops.size(), kDrawnMoves + 1);
  for (size_t stop = first + 1; stop < stops.size(); ++stop) {
    const cv::Point from = on_wall({}, stops[stop - 1]);
    const cv::Point to = on_wall({}, stops[stop]);
    const double lateness = static_cast<double>(stop - first) / static_cast<double>(stops.size() - 1 - first);
    const cv::Scalar color(255 * (1 - lateness), 210, 60 + 195 * lateness);
    cv::arrowedLine(picture, from, to, color, 2, cv::LINE_AA, 0, 8 / std::max(cv::norm(to - from), 16.0));
  }
  cv::putText(picture, "The last moves, from blue to yellow, and the last view", {8, 18}, cv::FONT_HERSHEY_SIMPLEX,
              std::min(0.5, picture.cols / 1000.0), white, 1, cv::LINE_AA);
  return EncodePng(picture);
}

}  // namespace fovea
