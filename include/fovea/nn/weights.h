// A convolutional network as its file holds it. docs/training.md gives the format.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

namespace fovea::nn {

// Seven bits. Without VNNI a CPU adds two products in 16 bits, which larger weights would overflow.
inline constexpr int kMaxWeight = 63;

// The input's quantisation step.
inline constexpr float kInputStep = 1.0F / 255;

enum class Activation : int32_t {
  kRelu,    // Held as unsigned bytes.
  kLinear,  // Held as signed bytes.
  kOutput,  // Linear, held as floats and returned to the caller.
};

// Tensor 0 is the input, and layer i makes tensor i + 1, of the source's size over the stride, rounded up.
struct Convolution {
  int32_t source = 0;
  // A tensor that is added before the activation, or -1. If it is coarser, its cells are repeated.
  int32_t shortcut = -1;
  int32_t channels = 1;
  int32_t kernel = 1;
  int32_t stride = 1;
  int32_t padding = 0;    // Zeros to the left and above. The other two sides get as many as they need.
  int32_t depthwise = 0;  // 1 if each channel sees only its own in the source.
  Activation activation = Activation::kRelu;
  float step = 1;  // The result's quantisation step.

  std::vector<float> weight_steps;  // The quantisation step of each channel's weights.
  std::vector<float> biases;
  std::vector<int8_t> weights;  // By channel, source channel, row and column.
};

struct Weights {
  int32_t input_channels = 3;
  std::vector<Convolution> layers;

  // DataLoss for a damaged file, FailedPrecondition for a newer one, InvalidArgument for layers that do not fit.
  static absl::StatusOr<Weights> Parse(std::string_view file);

  int Channels(int tensor) const { return tensor == 0 ? input_channels : layers[tensor - 1].channels; }
  float Step(int tensor) const { return tensor == 0 ? kInputStep : layers[tensor - 1].step; }
  Activation ActivationOf(int tensor) const { return tensor == 0 ? Activation::kRelu : layers[tensor - 1].activation; }

  // How many of the input's pixels lie along a cell's side.
  int Stride(int tensor) const;
};

}  // namespace fovea::nn
