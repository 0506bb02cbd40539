#pragma once

#include <vector>

#include "fovea/scoring/metrics.h"

namespace fovea {

// A mean over items, with its 95% interval. The interval is unknown for fewer than two items.
struct Estimate {
  MetricScores mean = kUnknownScores;
  MetricScores low = kUnknownScores;
  MetricScores high = kUnknownScores;
};

// Resamples whole items, since the frames of one clip are not independent. All models get the same draws, so the
// interval of a difference is paired: it is narrow when one model leads on easy and hard items alike.
class Bootstrap {
 public:
  static constexpr int kDraws = 2000;

  // by_item[item][model]. The same scores always give the same intervals.
  Bootstrap(const std::vector<std::vector<MetricScores>>& by_item, size_t models);

  Estimate Of(size_t model) const;
  Estimate OfDifference(size_t model, size_t other) const;

 private:
  std::vector<std::vector<MetricScores>>
      means_;  // [model][0] is over the items themselves, and the rest over the draws.
};

}  // namespace fovea
