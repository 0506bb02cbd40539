// Fully connected layers, for the small networks that have a state, and so do not run on `nn`.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <span>
#include <string_view>

namespace fovea::dense {

template <size_t kSize>
using Floats = std::array<float, kSize>;

template <size_t kIn, size_t kOut>
struct Layer {
  Floats<kOut> operator()(const Floats<kIn>& input) const {
    constexpr size_t kAtOnce = std::min<size_t>(kOut, 32);  // So many sums stay in registers.
    static_assert(kOut % kAtOnce == 0);
    Floats<kOut> output;
    for (size_t first = 0; first < kOut; first += kAtOnce) {
      Floats<kAtOnce> sums;
      std::copy_n(&biases[first], kAtOnce, sums.begin());
      for (size_t i = 0; i < kIn; ++i) {
#pragma GCC unroll 8
        for (size_t j = 0; j < kAtOnce; ++j) sums[j] += input[i] * weights[i][first + j];
      }
      std::ranges::copy(sums, &output[first]);
    }
    return output;
  }

  std::array<Floats<kOut>, kIn> weights;
  Floats<kOut> biases;
};

template <size_t kSize>
Floats<kSize> Rectified(Floats<kSize> values) {
  for (float& value : values) value = value > 0 ? value : 0;
  return values;
}

template <size_t... kSizes>
Floats<(kSizes + ...)> Joined(const Floats<kSizes>&... parts) {
  Floats<(kSizes + ...)> all;
  float* end = all.data();
  ((end = std::ranges::copy(parts, end).out), ...);
  return all;
}

inline float Logistic(float x) { return 1 / (1 + std::exp(-x)); }

// Fills `floats` from the file of a built-in model's newest version, which holds just so many, in 16 bits each.
void ReadBuiltIn(std::string_view model, std::span<std::byte> floats);

// `Weights` is made of Layers and Floats alone, in the order of the file. training/dense.py writes that.
template <typename Weights>
std::unique_ptr<const Weights> BuiltIn(std::string_view model) {
  auto weights = std::make_unique<Weights>();
  ReadBuiltIn(model, std::as_writable_bytes(std::span(weights.get(), 1)));
  return weights;
}

}  // namespace fovea::dense
