#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <string_view>

namespace fovea {

enum Metric { kAuc, kAucJudd, kAucBorji, kShuffledAuc, kNss, kCc, kSim, kKl, kInformationGain, kMetricCount };

inline constexpr std::array<std::string_view, kMetricCount> kMetricNames = {
    "auc", "auc_judd", "auc_borji", "sauc", "nss", "cc", "sim", "kl", "ig"};

// One value for each Metric; NaN where it is unknown.
using MetricScores = std::array<double, kMetricCount>;

inline constexpr MetricScores kUnknownScores = [] {
  MetricScores scores{};
  scores.fill(std::numeric_limits<double>::quiet_NaN());
  return scores;
}();

// The mean of each metric's known values.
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
