// Sparse optical flow: block matching, and Lucas-Kanade on single patches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>

#include <opencv2/core/mat.hpp>

namespace fovea {

inline constexpr int kBlockWidth = 16;  // One vector.
inline constexpr int kBlockHeight = 8;

// The sum of the absolute differences of two blocks.
inline int BlockDistance(const uint8_t* a, size_t a_stride, const uint8_t* b, size_t b_stride) {
  int sum = 0;
  for (int y = 0; y < kBlockHeight; ++y, a += a_stride, b += b_stride) {
    for (int x = 0; x < kBlockWidth; ++x) sum += std::abs(a[x] - b[x]);
  }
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
