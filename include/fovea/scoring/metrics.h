// Scores a saliency map against people's gaze, with the metrics of the MIT/Tuebingen saliency benchmark.
//
//   const std::vector<GazePoint> gaze = {{{412, 230}}, {{398, 251}}};
//   const absl::StatusOr<MetricScores> scores = ScoreMap(map, {1280, 720}, gaze);
//   if (scores.ok()) std::cout << (*scores)[kNss];
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "fovea/frame/gaze_point.h"
#include "fovea/frame/map.h"

namespace fovea {

// Higher is better, but for kKl.
enum Metric {
  kAuc,              // The area under the ROC curve, with all pixels as negatives. Chance is 0.5.
  kAucJudd,          // Its variant with thresholds at the fixated values.
  kAucBorji,         // Its variant with thresholds at each tenth of the map's range.
  kShuffledAuc,      // With the gaze on other pictures as negatives, so that a centre bias earns nothing.
  kNss,              // The map's mean at the gaze points, in standard deviations above its overall mean. Chance is 0.
  kCc,               // The correlation with the blurred gaze.
  kSim,              // The histogram intersection with the blurred gaze, from 0 to 1.
  kKl,               // The Kullback-Leibler divergence from the blurred gaze, in nats.
  kInformationGain,  // In bits for each gaze point, over a baseline density.
  kMetricCount
};

inline constexpr std::array<std::string_view, kMetricCount> kMetricNames = {
    "auc", "auc_judd", "auc_borji", "sauc", "nss", "cc", "sim", "kl", "ig"};

// One value for each Metric; NaN where it is unknown.
using MetricScores = std::array<double, kMetricCount>;

inline constexpr MetricScores kUnknownScores = [] {
  MetricScores scores{};
  scores.fill(std::numeric_limits<double>::quiet_NaN());
  return scores;
}();

struct MetricOptions {
  double sigma_pixels = 0;  // Of the Gaussian that blurs the gaze. 0 for 1/32 of the picture's longer side.
  Map baseline;  // The density that kInformationGain is measured against, of any size. Empty for a uniform one.
  // Gaze on other pictures, in this picture's pixels: at most 262,144 points. Without any, kShuffledAuc is NaN.
  std::vector<GazePoint> other_gaze;
};

// Scores `map` as it is against the gaze on a picture of `picture_size`. The map may have any size and scale: it is
// stretched over the picture. InvalidArgument if there is no gaze, a point lies off the picture, or the map is empty
// or not finite. Thread-safe.
absl::StatusOr<MetricScores> ScoreMap(const Map& map, cv::Size picture_size, std::span<const GazePoint> gaze,
                                      const MetricOptions& options = {});

// Averages the scores of several frames or pictures. Each metric leaves out its NaNs.
class ScoreMean {
 public:
  void Add(const MetricScores& scores, double weight = 1) {
    for (int metric = 0; metric < kMetricCount; ++metric) {
      const bool known = !std::isnan(scores[metric]);
      sums_[metric] += known ? weight * scores[metric] : 0;
      counts_[metric] += known ? weight : 0;
    }
  }

  MetricScores value() const {
    MetricScores mean = kUnknownScores;
    for (int metric = 0; metric < kMetricCount; ++metric) {
      if (counts_[metric] > 0) mean[metric] = sums_[metric] / counts_[metric];
    }
    return mean;
  }

 private:
  MetricScores sums_{};
  MetricScores counts_{};
};

}  // namespace fovea
