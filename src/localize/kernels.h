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

inline constexpr int kSignatureLength = 32;
inline constexpr int kSignatureNorm = 1024;
using Signature = std::array<int16_t, kSignatureLength>;  // Its Euclidean norm is at most kSignatureNorm, or nearly so.

// Sixteen signatures, laid out so that a vector holds the same two numbers of several.
struct SignatureBlock {
  static constexpr int kSize = 16;

  void Set(int index, const Signature& signature) {
    for (int i = 0; i < kSignatureLength; ++i) pairs[i / 2][2 * index + i % 2] = signature[i];
  }

  alignas(64) int16_t pairs[kSignatureLength / 2][2 * kSize] = {};
};

struct Nearest {
  int index = 0;    // The first of equals.
  int product = 0;  // Never negative: if no product is positive, the index means nothing.
};

// For each query, the signature with which its dot product is largest.
void FindNearest(std::span<const Signature> queries, std::span<const SignatureBlock> blocks, Nearest* nearest);

}  // namespace fovea::localize
