#pragma once

#include "client/head/lens.h"

namespace fovea {

// The simulated head's two drives. The encoders sit on the motors, so they do not show the backlash.
class Motors {
 public:
  explicit Motors(const HeadOptions& options) : options_(options) {}

  // In the head's own unit. A joint stops at its limits.
  void Move(Motion command, cv::RNG& random);
  Motion position() const { return shafts_.mul(options_.UnitsPerDegree()); }

  Pose pose() const { return pose_; }

  // Puts the head at a random position in the middle third of its ranges, with the backlash on a random side.
  void Scatter(cv::RNG& random);

  // Multiplies a motor's gain.
  void Weaken(int joint, double factor) { options_.gains[joint] *= factor; }

 private:
  HeadOptions options_;
  cv::Vec2d shafts_;  // In degrees.
  Pose pose_;
};

}  // namespace fovea
