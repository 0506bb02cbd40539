#include "client/head/motors.h"

#include <algorithm>

#include "src/saccade/random.h"

namespace fovea {

void Motors::Move(Motion command, cv::RNG& random) {
  constexpr double kLargeMove = 15;
  const double play = options_.backlash / 2;
  for (const int axis : {kPan, kTilt}) {
    const double asked = command[axis] / options_.UnitsPerDegree()[axis];
    const double gain = options_.gains[axis] / (1 + options_.nonlinearity * std::abs(asked) / kLargeMove);
    const double turn = asked * gain * (1 + random.gaussian(options_.motor_noise));
    shafts_[axis] = std::clamp(shafts_[axis] + turn, -options_.limits[axis], options_.limits[axis]);
    pose_[axis] = std::clamp(pose_[axis], shafts_[axis] - play, shafts_[axis] + play);
  }
}

void Motors::Scatter(cv::RNG& random) {
  shafts_ = RandomWithin(options_.limits / 3, random);
  for (const int axis : {kPan, kTilt}) pose_[axis] = shafts_[axis] + (random.uniform(0, 2) - 0.5) * options_.backlash;
}

}  // namespace fovea
