// What the talk network remembers from tick to tick.
#pragma once

#include "src/dense/dense.h"

namespace fovea::talk {

using dense::Floats;

// An exponential moving average that is the plain mean at first.
template <size_t kSize>
class RunningMean {
 public:
  explicit RunningMean(float kept) : kept_(kept) {}

  const Floats<kSize>& Add(const Floats<kSize>& values) {
    constexpr float kLeast = 1e-20F;  // A mean of zeros would decay into subnormal numbers, which are slow.
    weight_ = kept_ * weight_ + 1;
    for (size_t i = 0; i < kSize; ++i) mean_[i] += (values[i] + kLeast - mean_[i]) / weight_;
    return mean_;
  }

 private:
  float kept_, weight_ = 0;
  Floats<kSize> mean_{};
};

// The values of the last ticks, end to end, the latest first. They start as zeros.
template <size_t kTicks, size_t kWidth>
class Recent {
 public:
  void Add(const Floats<kWidth>& values) {
    std::shift_right(values_.begin(), values_.end(), kWidth);
    std::ranges::copy(values, values_.begin());
  }
  const Floats<kTicks * kWidth>& all() const { return values_; }
  std::span<const float> Ago(size_t ticks) const { return std::span(values_).subspan(ticks * kWidth, kWidth); }

 private:
  Floats<kTicks * kWidth> values_{};
};

}  // namespace fovea::talk
