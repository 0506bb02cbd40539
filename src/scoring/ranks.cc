#include "src/scoring/ranks.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "src/base/checkpoint.h"
#include "src/scoring/kernels.h"

namespace fovea {
namespace {

constexpr int kBorjiSteps = 10;

// For so many thresholds that comparing every value with each would be slower. They are sorted and distinct.
void TallyBySearch(std::span<const float> values, std::span<const float> weights, std::span<const float> thresholds,
                   std::span<Tally> tallies) {
  for (size_t i = 0; i < values.size(); ++i) {
    const double weight = weights.empty() ? 1 : weights[i];
    if (weight == 0) continue;
    size_t next = std::ranges::lower_bound(thresholds, values[i]) - thresholds.begin();
    if (next < thresholds.size() && thresholds[next] == values[i]) tallies[next++].equal += weight;
    if (next < thresholds.size()) tallies[next].below += weight;
  }
  for (size_t t = 1; t < tallies.size(); ++t) tallies[t].below += tallies[t - 1].below;
}

// The area under a curve from (0, 0) to (1, 1), whose points come in that order.
class Roc {
 public:
  void LineTo(double false_share, double true_share) {
    area_ += (false_share - last_.x) * (true_share + last_.y) / 2;
    last_ = {false_share, true_share};
  }
  double Area() {
    LineTo(1, 1);
    return area_;
  }

 private:
  cv::Point2d last_;
  double area_ = 0;
};

}  // namespace

std::vector<Rank> RanksAmong(const Map& map, std::span<const float> values, const Map& counts) {
  constexpr size_t kMaxToCompare = 600;
  Checkpoint();
  std::vector<float> thresholds(values.begin(), values.end());
  std::ranges::sort(thresholds);
  thresholds.erase(std::unique(thresholds.begin(), thresholds.end()), thresholds.end());
  std::vector<Tally> tallies(thresholds.size());
  (thresholds.size() <= kMaxToCompare ? TallyAgainst : TallyBySearch)(Values(map), Values(counts), thresholds, tallies);

  const double total = counts.empty() ? static_cast<double>(map.total()) : ExtentOf(Values(counts)).sum;
  std::vector<Rank> ranks;
  for (const float value : values) {
    const Tally& tally = tallies[std::ranges::lower_bound(thresholds, value) - thresholds.begin()];
    ranks.push_back({value, tally.below / total, tally.equal / total});
  }
  return ranks;
}

std::vector<Rank> RanksAt(const Map& map, std::span<const cv::Point> cells, const Map& counts) {
  std::vector<float> values;
  for (const cv::Point cell : cells) values.push_back(map(cell));
  return RanksAmong(map, values, counts);
}

std::vector<size_t> FirstOccurrences(std::span<const cv::Point> cells) {
  std::set<std::pair<int, int>> seen;
  std::vector<size_t> positions;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (seen.emplace(cells[i].x, cells[i].y).second) positions.push_back(i);
  }
  return positions;
}

double Auc(std::span<const Rank> fixated) {
  double sum = 0;
  for (const Rank& rank : fixated) sum += rank.below + rank.equal / 2;
  return sum / static_cast<double>(fixated.size());
}

double AucAtFixatedValues(std::vector<Rank> fixated) {
  std::ranges::sort(fixated, std::greater(), &Rank::value);
  Roc roc;
  for (size_t i = 0; i < fixated.size(); ++i) {
    if (i + 1 < fixated.size() && fixated[i + 1].value == fixated[i].value) continue;
    roc.LineTo(1 - fixated[i].below, static_cast<double>(i + 1) / static_cast<double>(fixated.size()));
  }
  return roc.Area();
}

double AucJudd(std::vector<Rank> fixated, std::span<const cv::Point> cells, size_t cell_count) {
  std::vector<float> taken;
  for (const size_t i : FirstOccurrences(cells)) taken.push_back(fixated[i].value);
  if (taken.size() == cell_count) return NAN;
  std::ranges::sort(taken);
  for (Rank& rank : fixated) {
    const auto taken_below = static_cast<double>(std::ranges::lower_bound(taken, rank.value) - taken.begin());
    rank.below =
        (rank.below * static_cast<double>(cell_count) - taken_below) / static_cast<double>(cell_count - taken.size());
  }
  return AucAtFixatedValues(std::move(fixated));
}

double AucBorji(const Map& map, std::span<const cv::Point> cells) {
  const Extent extent = ExtentOf(Values(map));
  std::vector<float> thresholds;
  for (int step = kBorjiSteps; step > 0; --step) {
    thresholds.push_back(
        static_cast<float>(std::lerp(double{extent.low}, double{extent.high}, 1.0 * step / kBorjiSteps)));
  }
  const std::vector<size_t> visits = FirstOccurrences(cells);
  Roc roc;
  for (const Rank& threshold : RanksAmong(map, thresholds)) {
    const auto hits = std::ranges::count_if(visits, [&](size_t i) { return map(cells[i]) >= threshold.value; });
    roc.LineTo(1 - threshold.below, static_cast<double>(hits) / static_cast<double>(visits.size()));
  }
  return roc.Area();
}

double AucBorjiEqualised(std::span<const Rank> fixated) {
  Roc roc;
  for (int step = kBorjiSteps - 1; step > 0; --step) {
    const double threshold = 1.0 * step / kBorjiSteps;
    double hits = 0;
    for (const Rank& rank : fixated) hits += std::clamp((rank.below + rank.equal - threshold) / rank.equal, 0.0, 1.0);
    roc.LineTo(1 - threshold, hits / static_cast<double>(fixated.size()));
  }
  return roc.Area();
}

}  // namespace fovea
