#pragma once

#include <deque>

#include "src/saccade/motor_map.h"

namespace fovea {

// Improves a map that is roughly right. Wild landings scatter, while those of a changed motor all err by one linear
// map: so an odd landing teaches nothing until most recent ones agree with it.
class MapLearner {
 public:
  explicit MapLearner(MotorMap map) : map_(std::move(map)) {}

  const MotorMap& map() const { return map_; }

  LearningOutcome Teach(const Movement& movement);

 private:
  MotorMap map_;
  std::deque<Movement> recent_;
  cv::Matx22d total_change_ = cv::Matx22d::eye();  // Of the motors, since the learner began.
};

}  // namespace fovea
