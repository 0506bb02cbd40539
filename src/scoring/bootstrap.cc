#include "src/scoring/bootstrap.h"

#include <algorithm>
#include <random>
#include <span>
#include <utility>

#include "src/base/checkpoint.h"

namespace fovea {
namespace {

Estimate EstimateFrom(std::span<const MetricScores> means) {
  Checkpoint();
  Estimate estimate{.mean = means.front()};
  for (int metric = 0; metric < kMetricCount; ++metric) {
    std::vector<double> known;
    for (const MetricScores& draw : means.subspan(1)) {
      if (!std::isnan(draw[metric])) known.push_back(draw[metric]);
    }
    if (known.empty()) continue;
    std::ranges::sort(known);
    const size_t tail = known.size() / 40;
    estimate.low[metric] = known[tail];
    estimate.high[metric] = known[known.size() - 1 - tail];
  }
  return estimate;
}

}  // namespace

Bootstrap::Bootstrap(const std::vector<std::vector<MetricScores>>& by_item, size_t models) : means_(models) {
  std::mt19937_64 random(1);
  const int draws = by_item.size() < 2 ? 0 : kDraws;
  std::vector<int> times_drawn(by_item.size(), 1);
  for (int draw = 0; draw <= draws; ++draw) {
    Checkpoint();
    // Counted first, so that the scores are read in order: a large dataset's do not fit into the cache.
    for (size_t i = 0; draw > 0 && i < by_item.size(); ++i) ++times_drawn[random() % by_item.size()];
    std::vector<ScoreMean> means(models);
    for (size_t item = 0; item < by_item.size(); ++item) {
      const int times = std::exchange(times_drawn[item], 0);
      for (size_t model = 0; times > 0 && model < models; ++model) means[model].Add(by_item[item][model], times);
    }
    for (size_t model = 0; model < models; ++model) means_[model].push_back(means[model].value());
  }
}

Estimate Bootstrap::Of(size_t model) const { return EstimateFrom(means_[model]); }

Estimate Bootstrap::OfDifference(size_t model, size_t other) const {
  std::vector<MetricScores> differences = means_[model];
  for (size_t draw = 0; draw < differences.size(); ++draw) {
    for (int metric = 0; metric < kMetricCount; ++metric) differences[draw][metric] -= means_[other][draw][metric];
  }
  return EstimateFrom(differences);
}

}  // namespace fovea
