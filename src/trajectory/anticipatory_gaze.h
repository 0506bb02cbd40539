#pragma once

#include "fovea/trajectory/anticipation.h"

namespace fovea::trajectory {

// The gaze on one ball, after Land and McLeod (2000): it follows the ball at first, jumps to where it will bounce
// once half of the flight is over, waits there, and picks the ball up as it leaves the ground.
class AnticipatoryGazeController {
 public:
  // `flight_start` is when the ball was last hit or bounced, or was first seen.
  AnticipatoryGaze Update(const Anticipation& ball, double flight_start, bool after_bounce);

 private:
  bool waiting_ = false;
  double jumped_at_ = 0;
};

}  // namespace fovea::trajectory
