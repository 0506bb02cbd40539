#include "src/saliency/kernels/axis_weights.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <opencv2/imgproc.hpp>

#include "src/saliency/kernels/planes.h"

namespace fovea::saliency {
namespace {

// Negative if there is no such input.
int InputAt(int position, int inputs, Edge edge) {
  if (position >= 0 && position < inputs) return position;
  if (edge == Edge::kReplicate) return std::clamp(position, 0, inputs - 1);
  return edge == Edge::kMirror ? cv::borderInterpolate(position, inputs, cv::BORDER_REFLECT) : -1;
}

// Weighs the inputs within `reach` of each output's centre by kernel(distance).
template <typename Kernel>
AxisWeights Interpolate(int inputs, int outputs, double reach, Kernel kernel) {
  AxisWeights weights = AxisWeights::zeros(outputs, inputs);
  for (int i = 0; i < outputs; ++i) {
    const double centre = (i + 0.5) * inputs / outputs - 0.5;
    for (int at = cvCeil(centre - reach); at < centre + reach; ++at) {
      weights(i, InputAt(at, inputs, Edge::kMirror)) += static_cast<float>(kernel(std::abs(at - centre)));
    }
  }
  return Normalized(weights);
}

}  // namespace

AxisWeights Slide(std::span<const float> taps, Sliding sliding, int inputs, Edge edge) {
  AxisWeights weights = AxisWeights::zeros(sliding.outputs, inputs);
  for (int i = 0; i < sliding.outputs; ++i) {
    int position = sliding.first + i * sliding.step;
    for (const float tap : taps) {
      if (const int input = InputAt(position++, inputs, edge); input >= 0) weights(i, input) += tap;
    }
  }
  return edge == Edge::kRenormalize ? Normalized(weights) : weights;
}

AxisWeights Correlate(std::span<const float> taps, int length, Edge edge) {
  return Slide(taps, {.first = -static_cast<int>(taps.size() / 2), .step = 1, .outputs = length}, length, edge);
}

AxisWeights Gaussian(int radius, double sigma, int length, Edge edge) {
  Map taps = cv::getGaussianKernel(2 * radius + 1, sigma, CV_32F);
  return Correlate(Cells(taps), length, edge);
}

AxisWeights Resize(int inputs, int outputs) {
  // The overlap of an input cell with an output cell that is at least as wide.
  const double reach = (std::max(static_cast<double>(inputs) / outputs, 1.0) + 1) / 2;
  return Interpolate(inputs, outputs, reach, [=](double distance) { return std::min(reach - distance, 1.0); });
}

AxisWeights ResizeCubic(int inputs, int outputs) {
  const double width = std::max(static_cast<double>(inputs) / outputs, 1.0);
  return Interpolate(inputs, outputs, 2 * width, [=](double distance) {
    const double t = distance / width;
    return t < 1 ? (1.5 * t - 2.5) * t * t + 1 : ((2.5 - 0.5 * t) * t - 4) * t + 2;
  });
}

AxisWeights Chain(const AxisWeights& first, const AxisWeights& second) {
  AxisWeights weights(second.rows, first.cols);
  Multiply(second, first, weights);
  return weights;
}

AxisWeights Normalized(AxisWeights weights) {
  for (int i = 0; i < weights.rows; ++i) {
    const auto sum = static_cast<float>(cv::sum(weights.row(i))[0]);
    for (float& weight : std::span(weights[i], weights.cols)) weight /= sum;
  }
  return weights;
}

}  // namespace fovea::saliency
