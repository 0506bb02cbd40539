#include "fovea/gaze/head_driver.h"

#include <algorithm>
#include <utility>

#include "fovea/base/status.h"

namespace fovea {
namespace {

// The picture is fitted into the view.
cv::Point2d PixelInView(cv::Point2d pixel, cv::Size2d picture, cv::Size2d view) {
  const double scale = std::min(view.width / picture.width, view.height / picture.height);
  const auto middle = [](cv::Size2d size) { return cv::Point2d(size.width - 1, size.height - 1) / 2; };
  return (pixel - middle(picture)) * scale + middle(view);
}

}  // namespace

absl::StatusOr<Decision> HeadDriver::Steer(const GazeDecision& gaze, const Frame& frame,
                                           const std::optional<HeadState>& head) {
  const cv::Size size = frame.display_size(), view = device().view;
  Observation observation{.seconds = Seconds(frame.time())};
  if (gaze.target.reason != GazeReason::kHold && !gaze.waiting) {
    observation.target = PixelInView(gaze.point, size, view);
  }
  if (fixed_camera_) {
    const auto& [pan, tilt] = device().joints;
    return controller_.Suggest(observation.target, Motion(pan.min + pan.max, tilt.min + tilt.max) / 2);
  }
  if (!head) {
    return InvalidArgument(
        "the frame has no head.position; send the head's state with every frame, or set decision.fixed_camera");
  }
  if (std::abs(size.aspectRatio() / view.aspectRatio() - 1) > 0.02) {
    return InvalidArgument("the frame is {}x{}, but the motor map is for a view of {}x{}; calibrate with such frames",
                           size.width, size.height, view.width, view.height);
  }
  observation.head = *head;
  FOVEA_RETURN_IF_ERROR(CheckPosition(head->position));
  controller_.CountOnFrom(head->last_move);
  return controller_.Decide(observation);
}

ViewTurn TurnWatch::Since(const Frame* earlier, const Frame& frame, const std::optional<HeadState>& head) {
  const std::optional<HeadState> before = std::exchange(earlier_head_, head);
  if (earlier == nullptr || !head) return {};
  const bool changed = before && (before->moving || before->position != head->position);
  const bool shaking = head->last_move > 0 && Seconds(earlier->time()) < head->stopped_seconds + settle_seconds_;
  return head->moving || changed || shaking ? MeasureViewTurn(*earlier, frame) : ViewTurn();
}

}  // namespace fovea
