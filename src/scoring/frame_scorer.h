#pragma once

#include <span>
#include <vector>

#include "src/scoring/scores.h"
#include "src/scoring/stimulus.h"

namespace fovea {

// Scores maps against the gaze on one frame. A map may have any size: it is stretched over the stimulus's grid.
class FrameScorer {
 public:
  // `gaze` is not empty. The stimulus must outlive the scorer.
  FrameScorer(const Stimulus& stimulus, std::span<const GazePoint> gaze);

  // Every metric on the same map.
  MetricScores ScoreAsItIs(const Map& saliency) const;

  // Each metric on the map that is best for it. Without the model's mean density on other stimuli, shuffled AUC takes
  // the density itself.
  MetricScores ScoreDensity(const Map& density, const Map& usual_density) const;

 private:
  Map OnGrid(const Map& map) const { return Resample(map, stimulus_.grid.size()); }
  MetricScores ScorePlaces(const MeasuredMap& map, bool equalised) const;
  double ShuffledAuc(const Map& on_grid) const;

  const Stimulus& stimulus_;
  std::vector<cv::Point> cells_;
  MeasuredMap blurred_gaze_;
};

}  // namespace fovea
