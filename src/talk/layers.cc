#include "src/talk/layers.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <numeric>

#include <opencv2/core/base.hpp>

namespace fovea::talk {

Dense::Dense(std::string_view& file) {
  const auto read = [&](auto& values) {
    const size_t bytes = std::span(values).size_bytes();
    std::memcpy(values.data(), file.data(), bytes);
    file.remove_prefix(bytes);
  };
  std::array<uint32_t, 2> shape{};
  read(shape);
  const auto [outputs, inputs] = shape;
  weights_.resize(size_t{outputs} * inputs);
  biases_.resize(outputs);
  read(weights_);
  read(biases_);
}

Values Dense::operator()(std::span<const float> inputs) const {
  CV_Assert(inputs.size() * biases_.size() == weights_.size());
  Values outputs = biases_;
  const float* weights = weights_.data();
  for (float& output : outputs) {
    output += std::transform_reduce(inputs.begin(), inputs.end(), weights, 0.F);
    weights += inputs.size();
  }
  return outputs;
}

const Values& RunningMean::Add(std::span<const float> values) {
  constexpr float kLeast = 1e-20F;  // A mean of zeros would decay into subnormal numbers, which are slow.
  weight_ = kept_ * weight_ + 1;
  mean_.resize(values.size());
  for (size_t i = 0; i < values.size(); ++i) mean_[i] += (values[i] + kLeast - mean_[i]) / weight_;
  return mean_;
}

void Recent::Add(std::span<const float> values) {
  std::shift_right(values_.begin(), values_.end(), static_cast<ptrdiff_t>(width_));
  std::ranges::copy(values, values_.begin());
}

}  // namespace fovea::talk
