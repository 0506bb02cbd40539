// What the talk network is built from. It is small and has a state, so it does not run on `nn`.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace fovea::talk {

using Values = std::vector<float>;

// A fully connected layer.
class Dense {
 public:
  // Takes its weights from the start of `file`, which is built in, and so is trusted.
  explicit Dense(std::string_view& file);

  Values operator()(std::span<const float> inputs) const;

 private:
  Values weights_, biases_;
};

// An exponential moving average that is the plain mean at first.
class RunningMean {
 public:
  explicit RunningMean(float kept) : kept_(kept) {}

  const Values& Add(std::span<const float> values);

 private:
  float kept_, weight_ = 0;
  Values mean_;
};

// The values of the last ticks, end to end, the latest first. They start as zeros.
class Recent {
 public:
  Recent(size_t ticks, size_t width) : width_(width), values_(ticks * width) {}

  void Add(std::span<const float> values);
  std::span<const float> all() const { return values_; }
  std::span<const float> Ago(size_t ticks) const { return all().subspan(ticks * width_, width_); }

 private:
  size_t width_;
  Values values_;
};

}  // namespace fovea::talk
