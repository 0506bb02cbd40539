// The tiny pictures on which shot changes are found, and how the blocks of one match those of an earlier one.
#pragma once

#include <array>
#include <cstdint>

#include <opencv2/core/mat.hpp>

namespace fovea::shots {

inline constexpr int kSide = 8;  // Of a block.
inline constexpr int kColumns = 8, kRows = 5, kBlocks = kColumns * kRows;
inline constexpr int kWidth = kColumns * kSide, kHeight = kRows * kSide;

// A frame at kWidth x kHeight, whatever its shape. An upright one is transposed.
struct Thumbnail {
  static constexpr int kMargin = 4;  // Repeated pixels around `luma` and `texture`, and half as many around `chroma`.
  static constexpr int64_t kBytes = 11 << 10;

  // `view` is View::k88.
  Thumbnail(const cv::Mat3b& view, double time);

  cv::Mat1b Inside() const { return luma(cv::Rect(kMargin, kMargin, kWidth, kHeight)); }

  double seconds;
  cv::Mat1b luma;
  cv::Mat1b texture;         // A band-pass around 128, in which exposure hardly shows.
  cv::Mat1b coarse_texture;  // At half the size.
  cv::Mat2b chroma;          // At half the size.
  std::array<uint16_t, 256> histogram{};
  // The mean step in brightness across each column and each row. No single pixel counts for much.
  std::array<float, kWidth> column_edges{};
  std::array<float, kHeight> row_edges{};
  cv::Point2f camera;  // The sum of the picture's shifts so far.
};

// Where a block lies in `luma` and `texture`.
inline cv::Point CornerOf(int block) {
  return {Thumbnail::kMargin + block % kColumns * kSide, Thumbnail::kMargin + block / kColumns * kSide};
}

struct BlockMatch {
  cv::Point shift;     // To its place in the earlier picture.
  float mismatch = 0;  // Of the textures, from 0 to 1.
};
using BlockMatches = std::array<BlockMatch, kBlocks>;

// Follows shifts of up to a quarter of the picture, and larger ones that are near `camera` or those of `guesses`.
BlockMatches MatchBlocks(const Thumbnail& now, const Thumbnail& earlier, cv::Point camera, const BlockMatches& guesses);

}  // namespace fovea::shots
