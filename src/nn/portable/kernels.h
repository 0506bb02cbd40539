// The loops around the portable back end's matrix products.
#pragma once

#include <span>
#include <vector>

#include "src/nn/backend.h"

namespace fovea::nn {

inline constexpr int kMaxVectorBytes = 64;

// From a layer's sums to its result, in steps of the result.
struct Scaling {
  std::vector<float> scales, biases;  // Of each channel.
  float shortcut = 0;                 // The weight of what the result holds, which is not read if this is 0.
  bool relu = false;
};

// Scales, rounds and clips `sums`, which has a row for each cell of the result from `first_cell` on.
void StoreScaled(const cv::Mat& sums, const Scaling& scaling, const Tensor& result, int first_cell);

// One row of a depthwise layer. `weights` has a row for each tap, of which there is an even number, and `offsets` says
// where each lies from a cell of `source`. Both hold floats, or 16-bit integers with the values of bytes.
// It goes up to a vector beyond the channels in `source`, `weights` and `sums`.
void SumTaps(const void* source, int stride, std::span<const int> offsets, const cv::Mat& weights, cv::Mat& sums);

bool KernelsAreVectorised();

}  // namespace fovea::nn
