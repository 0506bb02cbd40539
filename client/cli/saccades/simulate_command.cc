#include <opencv2/imgproc.hpp>

#include "client/cli/command.h"
#include "client/cli/drawing/charts.h"
#include "client/head/simulation.h"
#include "src/base/pending_file.h"
#include "src/media/still/png_writer.h"
#include "src/payload/model.h"
#include "src/saccade/calibration.h"
#include "src/store/names.h"
#include "src/table/csv/csv_writer.h"

namespace fovea {
namespace {

struct SaccadeTask {
  std::string scene;
  SimulationOptions simulation;
  uint32_t runs = 0;
  uint32_t every = 1;              // Runs between the rows of the curve.
  std::filesystem::path pictures;  // A folder; empty for none.
};

struct CurvePoint {
  uint32_t run;
  Accuracy accuracy;
};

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

// The stream's map: at each place of the view, an arrow for the move that it would command.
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

// The head's latest moves, on the picture that it looks at.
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

constexpr std::array kSaccadePictureNames = {"curve.svg", "map.svg", "path.png"};

// Before the work, so that a wrong path costs no time.
absl::StatusOr<std::vector<PendingFile>> CreateSaccadePictures(const SaccadeTask& task) {
  std::vector<PendingFile> files;
  if (task.pictures.empty()) return files;
  FOVEA_RETURN_IF_ERROR(MakeFolder(task.pictures));
  for (const char* name : kSaccadePictureNames) {
    FOVEA_RETURN_IF_ERROR(CheckSparesInput(task.pictures / name, task.scene));
    FOVEA_ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(task.pictures / name));
    files.push_back(std::move(file));
  }
  return files;
}

absl::StatusOr<std::vector<CurvePoint>> PrintLearningCurve(const SaccadeTask& task, Simulation& simulation,
                                                           const CommandContext& context) {
  std::vector<CurvePoint> curve;
  context.console.Result("run,direct_percent,mean_error_px");
  for (uint32_t run = 0; run <= task.runs; ++run) {
    if (context.interrupted) return absl::CancelledError("interrupted; no map was stored");
    FOVEA_RETURN_IF_ERROR(simulation.RunUntil(run));
    if (run % task.every != 0 && run != task.runs) continue;
    FOVEA_ASSIGN_OR_RETURN(const Accuracy accuracy, simulation.Evaluate());
    curve.push_back({run, accuracy});
    context.console.Result(
        CsvRow().Integer(run).Number(accuracy.direct_percent, 1).Number(accuracy.mean_error_pixels, 2).Line());
  }
  return curve;
}

// Prints the learning curve, and stores the map if it has a name. An interrupt stores nothing.
absl::Status SimulateSaccades(const SaccadeTask& task, const CommandContext& context) {
  const HeadOptions& head = task.simulation.head;
  FOVEA_ASSIGN_OR_RETURN(const cv::Mat3b scene, ReadScene(task.scene, head, context.limits));
  FOVEA_ASSIGN_OR_RETURN(Simulation simulation, Simulation::Start(context.connection, scene, task.simulation));
  FOVEA_ASSIGN_OR_RETURN(std::vector<PendingFile> files, CreateSaccadePictures(task));
  FOVEA_ASSIGN_OR_RETURN(const std::vector<CurvePoint> curve, PrintLearningCurve(task, simulation, context));
  context.console.Say(fmt::format("{} runs, of which {} lost their target, would take a real head {:.0f} s", task.runs,
                                  simulation.progress().lost_runs(), simulation.head().now()));
  if (!files.empty()) {
    const std::array<absl::StatusOr<std::string>, kSaccadePictureNames.size()> pictures = {
        LearningCurveSvg(curve), MapArrowsSvg(simulation.stream(), head), HeadPathPng(simulation.head())};
    for (size_t i = 0; i < files.size(); ++i) {
      FOVEA_RETURN_IF_ERROR(pictures[i].status());
      FOVEA_RETURN_IF_ERROR(files[i].Append(*pictures[i]));
      FOVEA_RETURN_IF_ERROR(files[i].Commit());
    }
  }
  if (task.simulation.name.empty()) return absl::OkStatus();
  FOVEA_ASSIGN_OR_RETURN(const v1::ModelVersion stored, simulation.stream().Store());
  context.console.Say(fmt::format("stored {}", IdOf(stored).ToString()));
  return absl::OkStatus();
}

}  // namespace

Command AddSimulateCommand(CLI::App& saccade) {
  const auto task = std::make_shared<SaccadeTask>();
  SimulationOptions& simulation = task->simulation;
  CLI::App* app = AddCommand(saccade, "simulate",
                             "Calibrate a simulated pan-tilt camera\n"
                             "In each run it looks away from a point and tries to come back. So it learns a motor map: "
                             "the move that centres each place in its view. It prints the learning curve as CSV",
                             "# Learn for 50 runs, and store the motor map as 'head'\n"
                             "fovea saccade simulate photo.jpg --runs 50 --name head > learning.csv");
  app->add_option("SCENE", task->scene, "The photo that the camera looks at")->required();
  app->add_option("--runs", task->runs, "How many runs to learn from")
      ->check(CLI::Range(0, 100'000'000))
      ->default_str("200, or 10000 for kohonen");
  app->add_option("--every", task->every, "Print a row after this many runs")
      ->check(CLI::Range(1, 100'000'000))
      ->default_str("1/200 of --runs");
  app->add_option("--name", simulation.name, "Store the motor map under this name, as its next version")
      ->type_name("NAME");
  app->add_option("--pictures", task->pictures, "Draw the learning curve, the map and the camera's path in this folder")
      ->type_name("DIR");
  AddChoiceFlag<v1::MapMethod>(*app, "--method", &simulation.method,
                               {{"sparse", v1::MAP_METHOD_SPARSE}, {"kohonen", v1::MAP_METHOD_KOHONEN}},
                               "The kind of motor map; kohonen is Rao and Ballard's, which learns far more slowly");
  app->add_option("--max-corrective", simulation.max_corrective, "The most corrective moves after a run's first one");
  app->add_option("--seed", simulation.seed, "The random seed; the same seed gives the same result");
  app->add_option("--targets", simulation.evaluation_targets,
                  "How many random targets to test the map on, for each row")
      ->check(CLI::Range(1, 10'000));
  AddHeadFlags(*app, simulation.head);
  app->callback([task, app, &simulation] {
    const bool kohonen = simulation.method == v1::MAP_METHOD_KOHONEN;
    if (app->count("--runs") == 0) task->runs = kohonen ? 10'000 : 200;
    if (app->count("--every") == 0) task->every = std::max(1U, task->runs / 200);
    RequireValid(simulation.head.Validate());
    const MapMethod method = kohonen ? MapMethod::kKohonen : MapMethod::kSparse;
    RequireValid(CalibrationOptions{method, static_cast<int>(simulation.max_corrective)}.Validate());
    if (!simulation.name.empty()) RequireValid(CheckModelName(simulation.name));
  });
  return {app, [task](const CommandContext& context) { return AllOrNothing(SimulateSaccades(*task, context)); }};
}

}  // namespace fovea
