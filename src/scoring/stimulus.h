#pragma once

#include <optional>
#include <span>

#include "fovea/scoring/metrics.h"
#include "src/scoring/gaze_pool.h"

namespace fovea {

// What all frames of one video, or one still, are scored against. Immutable.
struct Stimulus {
  // `all` holds the gaze on every stimulus, and `own` is this one's place in it. `baseline_density` is that of
  // information gain, on any grid; empty for the uniform one.
  Stimulus(const GazePool& all, size_t own, double sigma_pixels, const Map& baseline_density, int max_cells);

  // Information gain is BitsOverUniform() less this.
  double BaselineBits(std::span<const cv::Point> cells) const {
    return baseline ? baseline->BitsOverUniform(cells) : 0;
  }

  GazeGrid grid;
  cv::Size2d sigma_share;  // Of the picture's width and height.
  Map negatives;           // Of shuffled AUC: how often the other stimuli's gaze falls on each cell. Empty if never.
  std::optional<MeasuredMap> baseline;
};

}  // namespace fovea
