#pragma once

#include <span>

#include "fovea/scoring/metrics.h"
#include "src/scoring/frame_scorer.h"

namespace fovea {

// How well people predict each other on one video or still: about the best that a model can do. Immutable.
class HumanCeiling {
 public:
  // The arguments are those of Stimulus.
  HumanCeiling(const GazePool& all, size_t own, double sigma_pixels, const Map& baseline_density);

  // Each observer's points are scored on the blurred gaze of all the others. CC, SIM and KL compare whole maps, so they
  // take one half of the observers against the other. Unknown with fewer than two observers.
  MetricScores Score(std::span<const GazePoint> gaze) const;

 private:
  Stimulus stimulus_;
  Map center_bias_;
};

}  // namespace fovea
