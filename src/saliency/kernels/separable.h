// Applies AxisWeights to maps, as small matrix products that skip the zeros on either side of the band.
// Outputs are passed in at their final size, and may not overlap inputs.
#pragma once

#include <vector>

#include "src/saliency/kernels/axis_weights.h"

namespace fovea::saliency {

enum class Axis { kVertical, kHorizontal };

class AxisFilter {
 public:
  AxisFilter(const AxisWeights& weights, Axis axis);

  void Apply(const Map& input, Map output) const;

  int outputs() const { return outputs_; }
  int multiplications_per_line() const { return static_cast<int>(weights_.size()); }

 private:
  // Neighbouring outputs, and the inputs that any of them weighs.
  struct Block {
    int first_output;
    int first_input;
    int inputs;
  };

  Axis axis_;
  int outputs_;
  int block_outputs_;
  std::vector<Block> blocks_;
  std::vector<float> weights_;  // Block after block, each laid out as the factor that it is in Multiply().
};

class SeparableFilter {
 public:
  SeparableFilter(const AxisWeights& vertical, const AxisWeights& horizontal);

  // With make(height) down and make(width) across.
  template <typename Make>
  static SeparableFilter Alike(cv::Size size, Make make) {
    return {make(size.height), make(size.width)};
  }
  static SeparableFilter Resizing(cv::Size from, cv::Size to, AxisWeights (*resize)(int, int) = Resize);

  void Apply(const Map& input, Map output) const;

  cv::Size output_size() const { return {horizontal_.outputs(), vertical_.outputs()}; }

 private:
  AxisFilter vertical_;
  AxisFilter horizontal_;
};

}  // namespace fovea::saliency
