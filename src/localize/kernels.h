// The localiser's inner loops. Each picks its instruction set at run time.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include <opencv2/core/mat.hpp>

namespace fovea::localize {

// Points of a plane, as two arrays of the same length.
struct PointList {
  std::span<const float> x;
  std::span<const float> y;
};

// values[i] is the image at `place` * (x[i], y[i], 1), interpolated bilinearly. Beyond the image its border repeats.
// The image is at least 2x2.
void SampleAt(const cv::Mat1b& image, const cv::Matx23f& place, PointList points, float* values);
void SampleAt(const cv::Mat1f& image, const cv::Matx23f& place, PointList points, float* values);

// products[i] is the dot product of `vector` and row i of `rows`, which lie end to end.
void DotRows(const float* rows, int row_count, std::span<const float> vector, float* products);

inline constexpr int kDescriptorLength = 32;
inline constexpr int kDescriptorNorm = 1024;
using Descriptor =
    std::array<int16_t, kDescriptorLength>;  // Its Euclidean norm is at most kDescriptorNorm, or nearly so.

// Sixteen descriptors, interleaved so that a SIMD vector holds the same two components of several.
struct DescriptorBlock {
  static constexpr int kSize = 16;

  void Set(int index, const Descriptor& descriptor) {
    for (int i = 0; i < kDescriptorLength; ++i) pairs[i / 2][2 * index + i % 2] = descriptor[i];
  }

  alignas(64) int16_t pairs[kDescriptorLength / 2][2 * kSize] = {};
};

struct Nearest {
  int index = 0;    // The first of equals.
  int product = 0;  // Never negative: if no product is positive, the index means nothing.
};

// For each query, the descriptor with which its dot product is largest.
void FindNearest(std::span<const Descriptor> queries, std::span<const DescriptorBlock> blocks, Nearest* nearest);

}  // namespace fovea::localize
