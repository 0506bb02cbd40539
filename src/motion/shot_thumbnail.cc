#include "src/motion/shot_thumbnail.h"

#include <algorithm>
#include <limits>

#include <opencv2/imgproc.hpp>

#include "src/motion/patch_flow.h"

namespace fovea::shots {
namespace {

cv::Mat1b TextureOf(const cv::Mat1b& luma) {
  constexpr float kStrongEdge = 8;  // Gray levels.
  cv::Mat1b texture;
  cv::GaussianBlur(luma, texture, {5, 5}, 0, 0, cv::BORDER_REPLICATE);
  const uint8_t* const sharp = luma[0];
  uint8_t* const values = texture[0];
  const auto count = static_cast<int>(luma.total());
#pragma omp simd
  for (int i = 0; i < count; ++i) {
    const auto detail = static_cast<float>(sharp[i] - values[i]);
    values[i] = static_cast<uint8_t>(128 + 127 * detail / (std::abs(detail) + kStrongEdge));
  }
  return texture;
}

void MeasureEdges(Thumbnail& thumbnail) {
  constexpr int kClearStep = 20;
  std::array<int, kWidth> columns{};
  for (int y = 0; y < kHeight; ++y) {
    const uint8_t* const row = &thumbnail.luma(y + Thumbnail::kMargin, Thumbnail::kMargin);
    const int pitch = thumbnail.luma.cols;
    int sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int x = 0; x < kWidth; ++x) {
      const int across = std::abs(row[x + 1] - row[x - 1]), down = std::abs(row[x + pitch] - row[x - pitch]);
      columns[x] += across < kClearStep ? across : kClearStep;
      sum += down < kClearStep ? down : kClearStep;
    }
    thumbnail.row_edges[y] = static_cast<float>(sum) / (kClearStep * kWidth);
  }
  for (int x = 0; x < kWidth; ++x) thumbnail.column_edges[x] = static_cast<float>(columns[x]) / (kClearStep * kHeight);
}

using Square = std::array<uint8_t, size_t{kSide} * kSide>;

// The best match of one block among the shifts that were tried.
class BlockSearch {
 public:
  BlockSearch(const cv::Mat1b& now, const cv::Mat1b& earlier, cv::Point corner)
      : earlier_(earlier), corner_(corner), block_(BlockAt<kSide, kSide>(now, corner)) {
    Try({});
  }

  void Try(cv::Point shift) {
    constexpr int kCostOfAPixel = 6;  // Where matches are equally good, the shortest wins.
    const cv::Point place(std::clamp(corner_.x + shift.x, 0, earlier_.cols - kSide),
                          std::clamp(corner_.y + shift.y, 0, earlier_.rows - kSide));
    shift = place - corner_;
    const int cost = BlockDistance(block_, BlockAt<kSide, kSide>(earlier_, place)) +
                     kCostOfAPixel * (std::abs(shift.x) + std::abs(shift.y));
    if (cost < least_) least_ = cost, best_ = shift;
  }

  BlockMatch Descend() {
    constexpr int kSteps = 3, kNoise = 10 * kSide * kSide;
    for (int step = 0; step < kSteps; ++step) {
      const cv::Point from = best_;
      for (const cv::Point way : {cv::Point(1, 0), {-1, 0}, {0, 1}, {0, -1}}) Try(from + way);
      if (best_ == from) break;
    }
    const Square match = BlockAt<kSide, kSide>(earlier_, corner_ + best_);
    Square flat;
    flat.fill(128);
    const int most = BlockDistance(block_, flat) + BlockDistance(match, flat) + kNoise;
    return {best_, static_cast<float>(BlockDistance(block_, match)) / static_cast<float>(most)};
  }

 private:
  const cv::Mat1b& earlier_;
  const cv::Point corner_;
  const Square block_;
  cv::Point best_;
  int least_ = std::numeric_limits<int>::max();
};

}  // namespace

Thumbnail::Thumbnail(const cv::Mat3b& view, double time) : seconds(time) {
  cv::Mat3b small, half;
  cv::resize(view.rows > view.cols ? cv::Mat3b(view.t()) : view, small, {kWidth, kHeight}, 0, 0, cv::INTER_LINEAR);
  cv::resize(small, half, small.size() / 2, 0, 0, cv::INTER_AREA);
  cv::cvtColor(half, half, cv::COLOR_BGR2YCrCb);
  cv::Mat1b gray, half_gray(half.size());
  cv::Mat2b colors(half.size());
  for (int i = 0; i < kWidth * kHeight / 4; ++i) {
    const cv::Vec3b pixel = half[0][i];
    const auto bin = [](int color) { return std::clamp((color - 128 + 30) / 12, 0, 4); };  // Gray is mid-bin.
    half_gray[0][i] = pixel[0];
    colors[0][i] = {pixel[1], pixel[2]};
    ++histogram[pixel[0] / 26 * 25 + bin(pixel[1]) * 5 + bin(pixel[2])];
  }
  cv::cvtColor(small, gray, cv::COLOR_BGR2GRAY);
  cv::copyMakeBorder(gray, luma, kMargin, kMargin, kMargin, kMargin, cv::BORDER_REPLICATE);
  cv::copyMakeBorder(colors, chroma, kMargin / 2, kMargin / 2, kMargin / 2, kMargin / 2, cv::BORDER_REPLICATE);
  texture = TextureOf(luma);
  coarse_texture = TextureOf(half_gray);
  MeasureEdges(*this);
}

BlockMatches MatchBlocks(const Thumbnail& now, const Thumbnail& earlier, cv::Point camera,
                         const BlockMatches& guesses) {
  constexpr int kCoarseReach = kWidth / 8;
  std::array<cv::Point, 5> coarse = {{{8, 6}, {0, 2}, {16, 2}, {0, 10}, {16, 10}}};  // The middle and the quarters.
  for (cv::Point& place : coarse)
    place = 2 * MatchBlock(now.coarse_texture, earlier.coarse_texture, place, kCoarseReach);
  BlockMatches matches;
  for (int block = 0; block < kBlocks; ++block) {
    const int column = block % kColumns, row = block / kColumns;
    BlockSearch search(now.texture, earlier.texture, CornerOf(block));
    search.Try(camera);
    search.Try(guesses[block].shift);
    search.Try(coarse[0]);
    search.Try(coarse[1 + 2 * column / kColumns + 2 * (2 * row / kRows)]);
    if (column > 0) search.Try(matches[block - 1].shift);
    if (row > 0) search.Try(matches[block - kColumns].shift);
    matches[block] = search.Descend();
  }
  return matches;
}

}  // namespace fovea::shots
