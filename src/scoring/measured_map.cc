#include "src/scoring/measured_map.h"

#include <algorithm>
#include <cmath>

#include "src/scoring/kernels.h"

namespace fovea {

MeasuredMap::MeasuredMap(Map map) : map_(std::move(map)) {
  const Extent extent = ExtentOf(Values(map_));
  flat_ = extent.low == extent.high;  // Not by the deviation, which rounding keeps from 0.
  if (flat_) {
    map_ = Map::ones(map_.size());
    mean_ = 1;
    return;
  }
  const auto cells = static_cast<double>(map_.total());
  floor_ = std::min(extent.low, 0.F);
  mean_ = extent.sum / cells;
  const Scaled centred{Values(map_), static_cast<float>(mean_), 1 / (extent.high - extent.low)};
  deviation_ = std::sqrt(SumOfProducts(centred, centred) / cells) / centred.scale;
}

Scaled MeasuredMap::Standardised() const {
  return {Values(map_), static_cast<float>(mean_), static_cast<float>(1 / deviation_)};
}

Scaled MeasuredMap::AsDensity() const {
  return {Values(map_), floor_, static_cast<float>(1 / ((mean_ - floor_) * static_cast<double>(map_.total())))};
}

double MeasuredMap::Nss(std::span<const cv::Point> cells) const {
  if (flat_) return 0;
  double sum = 0;
  for (const cv::Point cell : cells) sum += map_(cell) - mean_;
  return sum / deviation_ / static_cast<double>(cells.size());
}

double MeasuredMap::BitsOverUniform(std::span<const cv::Point> cells) const {
  const auto count = static_cast<double>(map_.total());
  double sum = 0;
  for (const cv::Point cell : cells) sum += std::log2((map_(cell) - floor_) / (mean_ - floor_) + kEpsilon * count);
  return sum / static_cast<double>(cells.size());
}

double MeasuredMap::Cc(const MeasuredMap& gaze) const {
  if (gaze.flat_) return NAN;
  return flat_ ? 0 : SumOfProducts(Standardised(), gaze.Standardised()) / static_cast<double>(map_.total());
}

double MeasuredMap::Sim(const MeasuredMap& gaze) const { return SumOfMinima(AsDensity(), gaze.AsDensity()); }

double MeasuredMap::Kl(const MeasuredMap& gaze) const { return SumOfDivergence(AsDensity(), gaze.AsDensity()); }

}  // namespace fovea
