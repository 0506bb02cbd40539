// Linear operations along one axis, as matrices with a row for each output and a column for each input. A chain of
// them is one matrix, so that it costs a single pass over a frame.
#pragma once

#include <span>

#include "fovea/frame/map.h"

namespace fovea::saliency {

using AxisWeights = cv::Mat1f;

// What lies beyond the ends. kMirror repeats the edge sample; kRenormalize scales the taps inside to sum to 1.
enum class Edge { kZero, kReplicate, kMirror, kRenormalize };

// Output i weighs the inputs from first + i * step on by the taps.
struct Sliding {
  int first;
  int step;
  int outputs;
};
AxisWeights Slide(std::span<const float> taps, Sliding sliding, int inputs, Edge edge);

// Correlation with an odd number of centred taps.
AxisWeights Correlate(std::span<const float> taps, int length, Edge edge);
AxisWeights Gaussian(int radius, double sigma, int length, Edge edge);

// By area when shrinking, else linear.
AxisWeights Resize(int inputs, int outputs);

// Keys' cubic, widened against aliasing when shrinking.
AxisWeights ResizeCubic(int inputs, int outputs);

AxisWeights Chain(const AxisWeights& first, const AxisWeights& second);

// Scales each output's weights to sum to 1.
AxisWeights Normalized(AxisWeights weights);

}  // namespace fovea::saliency
