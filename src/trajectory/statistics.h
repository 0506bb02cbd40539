#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

namespace fovea::trajectory {

// Interpolates between the two nearest values. There must be at least one.
inline double Quantile(std::vector<double> values, double share) {
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<ptrdiff_t>(place);
  std::ranges::nth_element(values, below);
  if (below + 1 == values.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()), place - std::floor(place));
}

inline double Median(std::vector<double> values) { return Quantile(std::move(values), 0.5); }

// The median absolute deviation, scaled to estimate a normal distribution's sigma.
inline double RobustSigma(std::vector<double> values) {
  const double middle = Median(values);
  for (double& value : values) value = std::abs(value - middle);
  return 1.4826 * Median(std::move(values));
}

// A seeded generator that gives the same numbers on every machine, which the standard distributions do not promise.
class Rng {
 public:
  explicit Rng(uint64_t seed) : state_(seed * 0x9e3779b97f4a7c15 + 1) {}

  double Uniform() {  // From 0 to just under 1.
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return static_cast<double>(bits >> 11) * 0x1p-53;
  }
  // Uniform, with a mean of 0 and a sigma of 1.
  double Jitter() { return (2 * Uniform() - 1) * std::numbers::sqrt3; }
  size_t Below(size_t count) { return static_cast<size_t>(Uniform() * static_cast<double>(count)); }

 private:
  uint64_t state_;
};

}  // namespace fovea::trajectory
