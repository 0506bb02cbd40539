#pragma once

#include <array>
#include <span>
#include <vector>

#include "src/trajectory/statistics.h"

namespace fovea::trajectory {

// A multilayer perceptron with two hidden ReLU layers. It holds the activations of a batch, but not the weights.
class Perceptron {
 public:
  // `outputs` is a multiple of 16.
  Perceptron(int inputs, int outputs, int batch);

  size_t weight_count() const { return Offset(kLayers); }
  // Random, but for a last layer of zeros, so every output starts at 0.
  std::vector<float> InitialWeights(Rng& rng) const;

  // Row by row, for the caller to fill.
  std::span<float> inputs() { return activations_.front(); }
  std::span<float> Forward(std::span<const float> weights);
  // Call after Forward(), once each output has been replaced by the gradient of the loss with respect to it.
  void Backward(std::span<const float> weights, std::span<float> gradient);

 private:
  static constexpr int kLayers = 3;

  // A layer's weights are a row for each input, and then a row of biases.
  size_t Offset(int layer) const;

  int batch_;
  std::array<int, kLayers + 1> widths_;
  std::array<std::vector<float>, kLayers + 1> activations_;
  std::vector<float> transposed_;
  std::vector<float> input_gradients_;
};

}  // namespace fovea::trajectory
