#include "src/gaze/head_driver.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <opencv2/core.hpp>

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

absl::StatusOr<SaccadeDecision> HeadDriver::Steer(const GazeDecision& gaze, const Frame& frame,
                                                  const std::optional<HeadState>& head) {
  const cv::Size size = frame.display_size(), view = device().view;
  Observation observation{.seconds = Seconds(frame.time())};
  if (head) {
    observation.head = OnPresentClock(*head, observation.seconds);
    TimeMove(observation.head);
  }
  if (gaze.target.reason != GazeReason::kHold && !gaze.waiting) {
    const cv::Point2d aim = PixelInView(cv::Point2d(gaze.point) + gaze.course.ShiftAfter(delay_seconds_), size, view);
    observation.target.emplace(std::clamp(aim.x, 0.0, view.width - 1.0), std::clamp(aim.y, 0.0, view.height - 1.0));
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
  FOVEA_RETURN_IF_ERROR(CheckPosition(head->position));
  controller_.ResumeAfterMove(head->last_move);
  FOVEA_ASSIGN_OR_RETURN(const SaccadeDecision decision, controller_.Decide(observation));
  if (!decision.hold) in_flight_ = IssuedMoves{decision.number, observation.seconds};
  return decision;
}

// Moving a Gaussian centre bias is the same as multiplying by an exponential ramp.
Map HeadDriver::FavourMiddleOfRanges(const Map& density, Motion position) const {
  constexpr double kSteepest = 6;  // The logarithm of its rise along the longer side, at a joint's limit.
  if (!CheckPosition(position).ok()) return density;
  const cv::Vec2d turned = device().Posture(position) * kSteepest / std::max(density.cols, density.rows);
  const double right = device().joints[kPan].reversed ? turned[kPan] : -turned[kPan];
  const double down = device().joints[kTilt].reversed ? -turned[kTilt] : turned[kTilt];
  Map across(1, density.cols), favoured(density.size());
  for (int x = 0; x < density.cols; ++x) across(x) = static_cast<float>(std::exp(right * (x - density.cols / 2.0)));
  for (int y = 0; y < density.rows; ++y) {
    cv::multiply(density.row(y), across, favoured.row(y), std::exp(down * (y - density.rows / 2.0)));
  }
  return favoured;
}

// After the clock has gone back, the head would otherwise wait until it reaches the time of its last stop again.
HeadState HeadDriver::OnPresentClock(HeadState head, double seconds) {
  if (std::exchange(last_seconds_, seconds) > seconds) {
    controller_.ClearMoveTime();
    in_flight_.reset();
    stale_stop_ = head.stopped_seconds;
    restart_seconds_ = seconds;
  }
  if (head.stopped_seconds == stale_stop_) head.stopped_seconds = std::min(head.stopped_seconds, restart_seconds_);
  return head;
}

void HeadDriver::TimeMove(const HeadState& head) {
  constexpr double kLongestLead = 0.4;  // A forecast is too uncertain to aim further ahead.
  if (!in_flight_ || head.last_move != in_flight_->count || !(head.stopped_seconds > in_flight_->seconds)) return;
  delay_seconds_ = std::min(head.stopped_seconds - in_flight_->seconds, kLongestLead);
  in_flight_.reset();
}

PanTiltMotion TurnDetector::Since(const Frame* earlier, const Frame& frame, const std::optional<HeadState>& head) {
  const std::optional<HeadState> before = std::exchange(earlier_head_, head);
  if (earlier == nullptr || !head) return {};
  const bool changed = before && (before->moving || before->position != head->position);
  const bool shaking = head->last_move > 0 && Seconds(earlier->time()) < head->stopped_seconds + settle_seconds_;
  return head->moving || changed || shaking ? MeasurePanTiltMotion(*earlier, frame) : PanTiltMotion();
}

}  // namespace fovea
