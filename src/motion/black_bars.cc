#include "fovea/motion/black_bars.h"

#include <algorithm>

#include <opencv2/core.hpp>

namespace fovea {
namespace {

constexpr int kBrightestBlack = 20;  // Also covers limited range that is tagged as full.
constexpr int kFinePixelsInCell = 4;

double LitShare(const cv::Mat1b& line) {
  const auto lit = std::count_if(line.begin(), line.end(), [](uint8_t value) { return value > kBrightestBlack; });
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
