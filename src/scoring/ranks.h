// The areas under ROC curves. All follow from where the fixated values rank among the negatives.
#pragma once

#include <span>
#include <vector>

#include "fovea/frame/map.h"

namespace fovea {

struct Rank {
  float value;
  double below;  // The share of the negatives that is lower,
  double equal;  // and that is the same.
};

// The ranks of `values` among all cells of `map`, each counted once or as often as `counts` says.
std::vector<Rank> RanksAmong(const Map& map, std::span<const float> values, const Map& counts = {});

// The ranks of a map's values at `cells`.
std::vector<Rank> RanksAt(const Map& map, std::span<const cv::Point> cells, const Map& counts = {});

// The chance that a fixated value beats a negative; a tie counts half.
double Auc(std::span<const Rank> fixated);

// The trapezoids under the curve whose thresholds are the fixated values.
double AucAtFixatedValues(std::vector<Rank> fixated);

// AUC-Judd: the same with the unfixated cells as negatives. `fixated` are the ranks at `cells` among `cell_count`.
double AucJudd(std::vector<Rank> fixated, std::span<const cv::Point> cells, size_t cell_count);

// AUC-Borji, as the mean over all draws of negatives in place of 100: thresholds at every tenth of the map's range.
// A cell counts once, however often it is fixated.
double AucBorji(const Map& map, std::span<const cv::Point> cells);

// AUC-Borji of the histogram-equalised map, in which ties are broken at random.
double AucBorjiEqualised(std::span<const Rank> fixated);

// The index of each distinct cell's first occurrence in `cells`.
std::vector<size_t> FirstOccurrences(std::span<const cv::Point> cells);

}  // namespace fovea
