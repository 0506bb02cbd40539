#pragma once

#include <vector>

#include "client/head/motors.h"

namespace fovea {

struct Accuracy {
  double direct_percent = 0;  // The percentage of targets that one saccade brings into the fovea.
  double mean_error_pixels = 0;
};

// Evaluates a map against the simulator's ground truth. Targets are uniform over the whole view, and each is seen from
// a position of its own, by a copy of the head with all its noise and backlash.
class Evaluator {
 public:
  struct Trial {
    cv::Point2d target;
    Motion position;
  };

  Evaluator(const HeadOptions& options, const Motors& motors, int targets, cv::RNG& random);

  const std::vector<Trial>& trials() const { return trials_; }

  // Takes a command for each trial.
  Accuracy Score(const std::vector<Motion>& commands, cv::RNG& random) const;

 private:
  Device device_;
  Lens lens_;
  std::vector<Trial> trials_;
  std::vector<Motors> heads_;
};

}  // namespace fovea
