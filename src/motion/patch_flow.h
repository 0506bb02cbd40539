// Sparse optical flow: block matching, and Lucas-Kanade on single patches.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>

#include <opencv2/core/mat.hpp>

namespace fovea {

inline constexpr int kBlockWidth = 16;  // One vector.
inline constexpr int kBlockHeight = 8;

// A block's rows, one after the other. With both loops below unrolled, it stays in vector registers.
using PixelBlock = std::array<uint8_t, size_t{kBlockWidth} * kBlockHeight>;

template <size_t Width = kBlockWidth, size_t Height = kBlockHeight>
inline std::array<uint8_t, Width * Height> BlockAt(const cv::Mat1b& gray, cv::Point corner) {
  std::array<uint8_t, Width * Height> block;
  const uint8_t* const first = &gray(corner);
#pragma GCC unroll 8
  for (size_t y = 0; y < Height; ++y) std::copy_n(first + y * gray.step[0], Width, &block[y * Width]);
  return block;
}

// The sum of the absolute differences.
template <size_t Pixels>
inline int BlockDistance(const std::array<uint8_t, Pixels>& a, const std::array<uint8_t, Pixels>& b) {
  int sum = 0;
#pragma GCC unroll 8
  for (size_t i = 0; i < a.size(); ++i) sum += std::abs(a[i] - b[i]);
  return sum;
}

inline constexpr int kFlowPatch = 16;  // A patch's side.

struct PatchFlow {
  cv::Point2d centre;
  cv::Point2d shift;
  cv::Matx22d certainty;  // Near 1 in the directions that the texture pins down, near 0 along a straight edge.
};

// The whole-pixel shift that best matches the block with this top-left corner, which lies inside the picture.
cv::Point MatchBlock(const cv::Mat1b& earlier, const cv::Mat1b& later, cv::Point corner, int reach);

// Lucas and Kanade's method from `guess`, which must be within about two pixels. It ignores a change of brightness.
// Nothing if the patch is flat, or not inside both pictures.
std::optional<PatchFlow> TrackPatch(const cv::Mat1b& earlier, const cv::Mat1b& later, cv::Point corner,
                                    cv::Point2d guess);

}  // namespace fovea
