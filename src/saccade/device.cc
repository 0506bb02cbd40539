#include "fovea/saccade/device.h"

#include <algorithm>
#include <cmath>

#include <opencv2/core.hpp>

#include "fovea/base/status.h"

namespace fovea {
namespace {

// Room for any encoder's counts, and far from where sums and products overflow.
constexpr double kLargestPosition = 1e9;
constexpr double kSmallestStep = 1e-6;
constexpr double kLongestSettling = 60;

absl::Status CheckJoint(const Joint& joint) {
  if (!(-kLargestPosition <= joint.min && joint.min + kSmallestStep <= joint.max && joint.max <= kLargestPosition)) {
    return InvalidArgument("min is {} and max is {}; min must be less than max, and both between {:g} and {:g}",
                           joint.min, joint.max, -kLargestPosition, kLargestPosition);
  }
  if (!(kSmallestStep <= joint.max_step && joint.max_step <= kLargestPosition)) {
    return InvalidArgument("max_step is {}; it must be from {:g} to {:g}", joint.max_step, kSmallestStep,
                           kLargestPosition);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckPosition(Motion position) {
  if (std::isfinite(position[kPan]) && std::isfinite(position[kTilt])) return absl::OkStatus();
  return InvalidArgument("the head's position is ({}, {}); it must be finite", position[kPan], position[kTilt]);
}

absl::Status Device::Validate() const {
  for (const int joint : {kPan, kTilt}) {
    FOVEA_RETURN_IF_ERROR(WithContext(CheckJoint(joints[joint]), fmt::format("device.{}", kJointNames[joint])));
  }
  const auto [shorter, longer] = std::minmax(view.width, view.height);
  if (shorter < 64 || longer > 32768 || longer > 4 * shorter) {
    return InvalidArgument(
        "the device's view is {}x{}; each side must be 64 to 32768 pixels, and at most 4 times the other", view.width,
        view.height);
  }
  if (!(0 <= settle_seconds && settle_seconds <= kLongestSettling)) {
    return InvalidArgument("device.settle_seconds is {}; it must be from 0 to {}", settle_seconds, kLongestSettling);
  }
  return absl::OkStatus();
}

Motion Device::Limit(Motion move, Motion position) const {
  for (const int axis : {kPan, kTilt}) {
    const Joint& joint = joints[axis];
    const double least = std::clamp(joint.min - position[axis], -joint.max_step, 0.0);
    const double most = std::clamp(joint.max - position[axis], 0.0, joint.max_step);
    move[axis] = std::isnan(move[axis]) ? 0 : std::clamp(move[axis], least, most);
  }
  return move;
}

bool Device::AtLimit(Motion position) const { return cv::norm(Posture(position), cv::NORM_INF) > 0.999; }

cv::Vec2d Device::Posture(Motion position) const {
  for (const int axis : {kPan, kTilt}) {
    const Joint& joint = joints[axis];
    position[axis] = std::clamp(2 * (position[axis] - joint.min) / (joint.max - joint.min) - 1, -1.0, 1.0);
  }
  return position;
}

absl::StatusOr<bool> Device::HasSettled(const HeadState& head, const IssuedMoves& moves, double seconds) const {
  FOVEA_RETURN_IF_ERROR(CheckPosition(head.position));
  if (!std::isfinite(seconds) || !std::isfinite(head.stopped_seconds)) {
    return InvalidArgument("time_seconds is {} and head.stopped_seconds is {}; both must be finite", seconds,
                           head.stopped_seconds);
  }
  if (head.last_move > moves.count) {
    return InvalidArgument("head.last_move is {}, but this stream has asked for {} moves; start at 0 on each stream",
                           head.last_move, moves.count);
  }
  if (head.last_move == moves.count && moves.count > 0 && head.stopped_seconds <= moves.seconds) {
    return InvalidArgument(
        "head.stopped_seconds is {}, but move {} answered a frame of {}; give the time at which that move ended, on "
        "the frames' clock",
        head.stopped_seconds, moves.count, moves.seconds);
  }
  return !head.moving && head.last_move == moves.count && seconds >= head.stopped_seconds + settle_seconds;
}

Offset Device::OffsetOf(cv::Point2d pixel) const {
  return Offset(2 * pixel.x + 1 - view.width, 2 * pixel.y + 1 - view.height) / view.width;
}

cv::Point2d Device::PixelOf(Offset offset) const {
  return {(offset[0] * view.width + view.width - 1) / 2, (offset[1] * view.width + view.height - 1) / 2};
}

absl::Status Device::CheckInView(cv::Point2d pixel) const {
  if (-1 <= pixel.x && pixel.x <= view.width && -1 <= pixel.y && pixel.y <= view.height) return absl::OkStatus();
  return InvalidArgument("the target ({}, {}) is outside the device's view of {}x{} pixels", pixel.x, pixel.y,
                         view.width, view.height);
}

}  // namespace fovea
