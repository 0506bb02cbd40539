// Sums over whole maps. They add floats in short runs and the runs in doubles, which keeps six digits at any size.
#pragma once

#include <span>

#include "fovea/frame/map.h"

namespace fovea {

inline std::span<const float> Values(const Map& map) {
  if (map.empty()) return {};
  CV_Assert(map.isContinuous());
  return {map.ptr<float>(), map.total()};
}

struct Extent {
  float low;
  float high;
  double sum;
};
Extent ExtentOf(std::span<const float> values);

// Values, to be read as (value - offset) * scale.
struct Scaled {
  std::span<const float> values;
  float offset = 0;
  float scale = 1;
};

// The sums of a * b, of min(a, b), and of q * ln(e + q / (p + e)) with e = kEpsilon. Both sides have one length.
double SumOfProducts(const Scaled& a, const Scaled& b);
double SumOfMinima(const Scaled& a, const Scaled& b);
double SumOfDivergence(const Scaled& p, const Scaled& q);

inline constexpr float kEpsilon = 2.2204e-16F;

// Adds down[y] * across[x] to target[y * stride + x].
void AddOuterProduct(std::span<const float> down, std::span<const float> across, float* target, size_t stride);

struct Tally {
  double below = 0;
  double equal = 0;
};

// Adds to each threshold's tally the weight of the values below it and equal to it. No weights mean ones.
void TallyAgainst(std::span<const float> values, std::span<const float> weights, std::span<const float> thresholds,
                  std::span<Tally> tallies);

}  // namespace fovea
