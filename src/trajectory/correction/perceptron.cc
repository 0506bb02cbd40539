#include "src/trajectory/correction/perceptron.h"

#include "src/trajectory/correction/matrix_kernels.h"

namespace fovea::trajectory {
namespace {

constexpr int kHiddenUnits = 64;

}  // namespace

Perceptron::Perceptron(int inputs, int outputs, int batch)
    : batch_(batch), widths_{inputs, kHiddenUnits, kHiddenUnits, outputs} {
  for (int i = 0; i <= kLayers; ++i) activations_[i].resize(static_cast<size_t>(batch) * widths_[i]);
}

size_t Perceptron::Offset(int layer) const {
  size_t offset = 0;
  for (int i = 0; i < layer; ++i) offset += static_cast<size_t>(widths_[i] + 1) * widths_[i + 1];
  return offset;
}

std::vector<float> Perceptron::InitialWeights(Rng& rng) const {
  std::vector<float> weights(weight_count());
  for (int layer = 0; layer < kLayers - 1; ++layer) {
    for (size_t i = Offset(layer); i < Offset(layer + 1); ++i) {
      weights[i] = static_cast<float>(rng.Jitter() / std::sqrt(widths_[layer]));
    }
  }
  return weights;
}

std::span<float> Perceptron::Forward(std::span<const float> weights) {
  for (int layer = 0; layer < kLayers; ++layer) {
    const int depth = widths_[layer];
    const int width = widths_[layer + 1];
    const float* matrix = &weights[Offset(layer)];
    const float* biases = &matrix[static_cast<ptrdiff_t>(depth) * width];
    float* out = activations_[layer + 1].data();
    MultiplyPacked({activations_[layer].data(), depth, 1}, matrix, out, batch_, depth, width);
    const float least = layer + 1 < kLayers ? 0 : -INFINITY;
    for (int row = 0; row < batch_; ++row, out += width) {
#pragma omp simd
      for (int i = 0; i < width; ++i) out[i] = out[i] + biases[i] > least ? out[i] + biases[i] : least;
    }
  }
  return activations_.back();
}

void Perceptron::Backward(std::span<const float> weights, std::span<float> gradient) {
  for (int layer = kLayers - 1; layer >= 0; --layer) {
    const int depth = widths_[layer];
    const int width = widths_[layer + 1];
    std::vector<float>& in = activations_[layer];
    const float* out = activations_[layer + 1].data();
    float* matrix = &gradient[Offset(layer)];
    constexpr float kOne = 1;
    MultiplyPacked({in.data(), 1, depth}, out, matrix, depth, batch_, width);
    MultiplyPacked({&kOne, 0, 0}, out, &matrix[static_cast<ptrdiff_t>(depth) * width], 1, batch_, width);
    if (layer == 0) break;

    const std::span<const float> forward = weights.subspan(Offset(layer));
    transposed_.resize(static_cast<size_t>(depth) * width);
    for (int i = 0; i < depth; ++i) {
      for (int j = 0; j < width; ++j) transposed_[j * depth + i] = forward[i * width + j];
    }
    input_gradients_.resize(in.size());
    MultiplyPacked({out, width, 1}, transposed_.data(), input_gradients_.data(), batch_, width, depth);
    float* units = in.data();
    const float* input_gradients = input_gradients_.data();
    const size_t count = in.size();
#pragma omp simd
    for (size_t i = 0; i < count; ++i) units[i] = input_gradients[i] * (units[i] > 0 ? 1.0F : 0.0F);
  }
}

}  // namespace fovea::trajectory
