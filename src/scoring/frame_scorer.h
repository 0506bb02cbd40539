#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fovea/scoring/metrics.h"
#include "src/scoring/gaze_pool.h"
#include "src/scoring/measured_map.h"

namespace fovea {

// What all frames of one video, or one still, are scored against. Immutable.
struct Stimulus {
  // `all` holds the gaze on every stimulus, and `own` is this one's index in it. `baseline_density` is that of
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

// Scores maps against the gaze on one frame. A map may have any size: it is stretched over the stimulus's grid.
class FrameScorer {
 public:
  // `gaze` is not empty. The stimulus must outlive the scorer.
  FrameScorer(const Stimulus& stimulus, std::span<const GazePoint> gaze);

  // Every metric on the same map.
  MetricScores ScoreSaliency(const Map& saliency) const;

  // Each metric on the map that is best for it. If `center_bias` is empty, shuffled AUC takes the density itself.
  MetricScores ScoreDensity(const Map& density, const Map& center_bias) const;

 private:
  Map OnGrid(const Map& map) const { return Resample(map, stimulus_.grid.size()); }
  MetricScores ScoreLocationMetrics(const MeasuredMap& map, bool equalised) const;
  double ShuffledAuc(const Map& on_grid) const;

  const Stimulus& stimulus_;
  std::vector<cv::Point> cells_;
  MeasuredMap blurred_gaze_;
};

}  // namespace fovea
