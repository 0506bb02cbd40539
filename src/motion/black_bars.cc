#include "fovea/motion/black_bars.h"

#include <algorithm>

#include <opencv2/core.hpp>

namespace fovea {
namespace {

constexpr int kBrightestBlack = 20;  // Also covers limited range that is tagged as full.
constexpr int kFinePixelsInCell = 4;

double LitShare(const cv::Mat1b& line) {
  int lit = 0;
  for (int y = 0; y < line.rows; ++y) {
    const uint8_t* const row = line[y];
#pragma omp simd reduction(+ : lit)
    for (int x = 0; x < line.cols; ++x) lit += row[x] > kBrightestBlack ? 1 : 0;
  }
  return static_cast<double>(lit) / static_cast<double>(line.total());
}

// In cells. `line(i)` is the i-th of `count` rows or columns of View::k352, and those in `lit` are not black.
template <typename Line>
int BarWidth(int count, cv::Range lit, Line line) {
  constexpr double kLitShareOfEdge = 0.3;
  constexpr int kLeastInside = 16 * kFinePixelsInCell;
  const int width = std::min(lit.start, count - lit.end);
  if (width < 2 || count - 2 * width < kLeastInside) return 0;
  const int edge = width + 2;  // Past the ringing.
  if (std::max(LitShare(line(edge)), LitShare(line(count - 1 - edge))) < kLitShareOfEdge) return 0;
  return (width + kFinePixelsInCell - 1) / kFinePixelsInCell;
}

// The black lines from one edge of a picture inwards, and the next if it is partly black. A logo does not end them.
template <typename Line>
int BlackMargin(int count, Line line) {
  constexpr double kMostLitShare = 0.125;
  constexpr double kLeastShareOfWhole = 0.85;
  int width = 0;
  while (width < count / 2 - 1 && LitShare(line(width)) < kMostLitShare) ++width;
  return width > 0 && cv::mean(line(width))[0] < kLeastShareOfWhole * cv::mean(line(width + 1))[0] ? width + 1 : width;
}

// The found and the possible bar of one pair, in pixels of a side that is displayed `displayed` long.
template <typename Line>
std::pair<int, int> ReadBarPair(bool has_bars, int count, int displayed, Line line) {
  constexpr int kMostUnequal = 3;
  const int first = BlackMargin(count, line), last = BlackMargin(count, [&](int i) { return line(count - 1 - i); });
  const int wider = (std::max(first, last) * displayed + count - 1) / count;
  return {has_bars && std::abs(first - last) <= kMostUnequal ? wider : 0, wider};
}

}  // namespace

cv::Rect LitPart(const cv::Mat1b& gray) {
  int top = 0, bottom = gray.rows, left = 0, right = gray.cols;
  while (top < bottom && LitShare(gray.row(top)) == 0) ++top;
  if (top == bottom) return {};
  while (LitShare(gray.row(bottom - 1)) == 0) --bottom;
  while (LitShare(gray.col(left)) == 0) ++left;
  while (LitShare(gray.col(right - 1)) == 0) --right;
  return {left, top, right - left, bottom - top};
}

std::optional<BarReading> ReadBars(const Frame& frame) {
  if (frame.IsBlank()) return std::nullopt;
  const cv::Rect cells = InsideBlackBars(frame);
  const cv::Mat1b& gray = cells.tl() == cv::Point() ? frame.Gray(View::k352) : frame.DetailedGray(Detail::k704);
  const cv::Size display = frame.display_size(), grid = frame.size(View::k88);
  // Each pair is read between the other, whose black would dilute its lines.
  const cv::Point skipped(cells.x * gray.cols / grid.width, cells.y * gray.rows / grid.height);
  const cv::Mat1b rows = gray.colRange(skipped.x, gray.cols - skipped.x);
  const cv::Mat1b columns = gray.rowRange(skipped.y, gray.rows - skipped.y);
  const auto across = ReadBarPair(cells.x > 0, gray.cols, display.width, [&](int x) { return columns.col(x); });
  const auto down = ReadBarPair(cells.y > 0, gray.rows, display.height, [&](int y) { return rows.row(y); });
  return BarReading{.found = {across.first, down.first}, .possible = {across.second, down.second}};
}

cv::Rect InsideBlackBars(const Frame& frame) {
  const cv::Mat1b& gray = frame.Gray(View::k352);
  const cv::Rect lit = LitPart(gray);
  const int top = BarWidth(gray.rows, {lit.y, lit.br().y}, [&](int y) { return gray.row(y); });
  const cv::Mat1b between = gray.rowRange(top * kFinePixelsInCell, gray.rows - top * kFinePixelsInCell);
  const int left = BarWidth(gray.cols, {lit.x, lit.br().x}, [&](int x) { return between.col(x); });
  return {cv::Point(left, top), frame.size(View::k88) - cv::Size(2 * left, 2 * top)};
}

cv::Rect BarWatch::Inside(const Frame& frame) {
  constexpr double kSecondsToCount = 0.5;
  const cv::Rect now = InsideBlackBars(frame);
  if (now != candidate_) {
    candidate_ = now;
    candidate_since_ = Seconds(frame.time());
  }
  // An edge that lies on a cell's border must not move to and fro.
  const bool nearly_same = std::abs(now.x - inside_.x) <= 1 && std::abs(now.y - inside_.y) <= 1;
  if (inside_.empty()) {
    inside_ = now;
  } else if (!nearly_same) {
    inside_ = Seconds(frame.time()) - candidate_since_ >= kSecondsToCount ? now : inside_ | now;
  }
  return inside_;
}

}  // namespace fovea
