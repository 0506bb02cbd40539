#pragma once

#include <array>
#include <span>
#include <vector>

#include "src/trajectory/statistics.h"

namespace fovea::trajectory {

// A network with two hidden layers of rectified units. It holds the activations of a batch, and not the weights.
class Perceptron {
 public:
  // `outputs` is a multiple of 16.
  Perceptron(int inputs, int outputs, int batch);

  size_t weight_count() const { return Offset(kLayers); }
  // With these, every output is 0.
  std::vector<float> FirstWeights(Dice& dice) const;

  // Row by row, for the caller to fill.
  std::span<float> inputs() { return activations_.front(); }
  std::span<float> Forward(std::span<const float> weights);
  // After Forward(), once the caller has replaced each output by the loss's slope along it.
  void Backward(std::span<const float> weights, std::span<float> gradient);

 private:
  static constexpr int kLayers = 3;

  // A layer's weights are a row for each input, and then a row of biases.
  size_t Offset(int layer) const;

  int batch_;
  std::array<int, kLayers + 1> widths_;
  std::array<std::vector<float>, kLayers + 1> activations_;
  std::vector<float> transposed_;
  std::vector<float> slopes_;
};

}  // namespace fovea::trajectory
