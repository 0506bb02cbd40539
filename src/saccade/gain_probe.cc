#include "src/saccade/gain_probe.h"

#include <algorithm>

#include <opencv2/core.hpp>

#include "fovea/base/status.h"

namespace fovea {
namespace {

constexpr double kInitialAmplitude = 1.0 / 8;
constexpr int kMaxTries = 24;
constexpr double kMinShift = 1.5 * kFoveaRadius;
constexpr double kGoodShift = 0.35;

Offset ShiftOf(const Movement& movement) { return movement.before.offset - movement.after.offset; }

}  // namespace

GainProbe::GainProbe(const Device& device) : device_(device) { StartJoint(0); }

Motion GainProbe::NextMove() const {
  Motion move;
  move[static_cast<int>(joint_)] = (tries_ % 2 == 0 ? amplitude_ : -amplitude_) * device_.joints[joint_].max_step;
  return move;
}

absl::Status GainProbe::Record(const std::optional<Movement>& movement) {
  const int axis = static_cast<int>(joint_);
  if (!movement) {
    amplitude_ /= 2;
  } else if (const double shift = cv::norm(ShiftOf(*movement)); shift < kMinShift || movement->command[axis] == 0) {
    amplitude_ = std::min(1.0, amplitude_ * kGoodShift / std::max(shift, kGoodShift / 4));
  } else {
    const auto rate = [axis](const Movement& made) { return ShiftOf(made) / made.command[axis]; };
    const auto match = std::ranges::find_if(candidates_, [&](const Movement& earlier) {
      return cv::norm(rate(earlier) - rate(*movement)) < 0.25 * cv::norm(rate(*movement));
    });
    if (match != candidates_.end()) {
      agreed_.insert(agreed_.end(), {*match, *movement});
      StartJoint(joint_ + 1);
      return absl::OkStatus();
    }
    candidates_.push_back(*movement);
  }
  if (++tries_ < kMaxTries) return absl::OkStatus();
  return Error(absl::StatusCode::kFailedPrecondition,
               "{} {} moves all shifted the picture differently; check that the motor turns, that max_step shifts the "
               "picture by a tenth of its width or more, and that the scene is still",
               kMaxTries, kJointNames[joint_]);
}

void GainProbe::StartJoint(size_t joint) {
  joint_ = joint;
  amplitude_ = kInitialAmplitude;
  tries_ = 0;
  candidates_.clear();
}

}  // namespace fovea
