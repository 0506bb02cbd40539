#include "src/wire/human_gaze.h"

#include "fovea/base/status.h"

namespace fovea {

v1::HumanGaze ToProto(std::span<const GazePoint> points) {
  v1::HumanGaze gaze;
  for (const GazePoint& point : points) {
    gaze.add_x(point.pixel.x);
    gaze.add_y(point.pixel.y);
    gaze.add_observer(point.observer);
  }
  return gaze;
}

absl::StatusOr<std::vector<GazePoint>> FromProto(const v1::HumanGaze& gaze, cv::Size display_size) {
  if (gaze.y_size() != gaze.x_size() || (gaze.observer_size() != gaze.x_size() && !gaze.observer().empty())) {
    return InvalidArgument("the gaze has {} x, {} y and {} observer values; give one of each for every point",
                           gaze.x_size(), gaze.y_size(), gaze.observer_size());
  }
  std::vector<GazePoint> points;
  for (int i = 0; i < gaze.x_size(); ++i) {
    const cv::Point2f pixel(gaze.x(i), gaze.y(i));
    if (!IsOnPicture(pixel, display_size)) {
      return InvalidArgument("the gaze point ({}, {}) is off the {}x{} picture; leave such points out", pixel.x,
                             pixel.y, display_size.width, display_size.height);
    }
    points.push_back({pixel, gaze.observer().empty() ? 0 : static_cast<int>(gaze.observer(i))});
  }
  return points;
}

}  // namespace fovea
