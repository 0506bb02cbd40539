#include "client/cli/drawing/watch_picture.h"

#include <opencv2/imgproc.hpp>

#include "client/cli/drawing/prediction_marks.h"
#include "fovea/frame/render.h"
#include "fovea/wire/convert.h"

namespace fovea {
namespace {

// Dimmed outside the view, whose sides the lens bends.
cv::Mat3b ScreenWithView(const WatchedFrame& glance, const Camera& camera, cv::Rect screen, cv::Size size) {
  constexpr int kStepsASide = 6;
  const cv::Size2d view = glance.view.size();
  const std::array<cv::Point2d, 5> corners = {{{}, {view.width, 0}, {view.width, view.height}, {0, view.height}, {}}};
  std::vector<cv::Point> outline;
  for (int i = 0; i < 4 * kStepsASide; ++i) {
    const cv::Point2d from = corners[i / kStepsASide], to = corners[i / kStepsASide + 1];
    const cv::Point2d pixel = from + (to - from) * (i % kStepsASide) / kStepsASide;
    const cv::Point2d at = camera.OnWall(camera.lens().DirectionOf(pixel, glance.pose)) - cv::Point2d(screen.tl());
    outline.emplace_back(cvRound(at.x * size.width / screen.width), cvRound(at.y * size.height / screen.height));
  }
  cv::Mat3b bright, picture;
  cv::resize(camera.wall()(screen), bright, size);
  bright.convertTo(picture, CV_8U, 0.5);
  cv::Mat1b seen(size, 0);
  cv::fillPoly(seen, outline, 255);
  bright.copyTo(picture, seen);
  cv::polylines(picture, outline, /*isClosed=*/true, cv::Scalar::all(255), 1, cv::LINE_AA);
  return picture;
}

}  // namespace

WatchPainter::WatchPainter() : overlay_(cv::Matx34f::eye()) {}

Picture WatchPainter::Paint(const WatchedFrame& glance, const Camera& camera, cv::Rect screen, Timestamp time) {
  constexpr int kLeastHeight = 360;
  const double zoom = std::max(1.0, 1.0 * kLeastHeight / glance.view.rows);
  cv::Mat3b view;
  cv::resize(glance.view, view, {}, zoom, zoom);
  OverlayMarks marks = MarksOf(glance.prediction, FromProto(glance.prediction.map()).value_or(Map()));
  marks.gaze.reset();
  marks.fixations.clear();
  OverlayPlanes planes;
  cv::split(view, planes.data());
  overlay_.Paint(marks, glance.view.size(), time, planes);
  cv::merge(planes.data(), planes.size(), view);
  cv::drawMarker(view, cv::Point(view.size()) / 2, cv::Scalar::all(255), cv::MARKER_CROSS, view.rows / 24);

  if (panel_.empty()) panel_ = {cvRound(view.rows * std::clamp(screen.size().aspectRatio(), 0.25, 4.0)), view.rows};
  cv::Mat3b both;
  cv::hconcat(view, ScreenWithView(glance, camera, screen, panel_), both);
  return RenderI420(Picture::FromMat(both), both.size(), ColorMatrix::kBt709);
}

}  // namespace fovea
