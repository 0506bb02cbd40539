#include "src/motion/black_bars.h"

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
  constexpr int kMinInside = 16 * kFinePixelsInCell;
  const int width = std::min(lit.start, count - lit.end);
  if (width < 2 || count - 2 * width < kMinInside) return 0;
  const int edge = width + 2;  // Past the ringing.
  if (std::max(LitShare(line(edge)), LitShare(line(count - 1 - edge))) < kLitShareOfEdge) return 0;
  return (width + kFinePixelsInCell - 1) / kFinePixelsInCell;
}

// Counts the black lines from one edge of a picture inwards, and the next if it is partly black. A logo does not end
// them.
template <typename Line>
int BlackMargin(int count, Line line) {
  constexpr double kMaxLitShare = 0.125;
  constexpr double kMinShareOfWhole = 0.85;
  int width = 0;
  while (width < count / 2 - 1 && LitShare(line(width)) < kMaxLitShare) ++width;
  return width > 0 && cv::mean(line(width))[0] < kMinShareOfWhole * cv::mean(line(width + 1))[0] ? width + 1 : width;
}

// Whether a margin ends where the picture starts, and not at a subtitle, an object or the end of a shadow.
template <typename Line>
bool EndsSharply(int width, int count, Line line) {
  constexpr double kLitShareOfEdge = 0.6;
  constexpr double kMinStep = 16;
  constexpr int kRinging = 2;
  if (width <= kRinging || width >= count / 2 - 1) return false;
  const cv::Mat1b inside = line(width + kRinging), outside = line(width - kRinging - 1);
  return LitShare(inside) >= kLitShareOfEdge && cv::mean(inside)[0] - cv::mean(outside)[0] >= kMinStep;
}

// A night sky or a dark wall is a little lighter, if flat after compression, and a dark stage has someone on it.
template <typename Line>
bool IsPureBlack(int width, Line line) {
  constexpr double kNoiseLevels = 4;
  constexpr int kCodecBlock = 10;  // Compression artefacts reach this far from the picture.
  for (int i = 0; i < std::max(width - kCodecBlock, 1); ++i) {
    if (cv::norm(line(i), cv::NORM_INF) > kNoiseLevels) return false;
  }
  return true;
}

struct Margin {
  int width = 0;
  bool is_bar = false;  // Even without a matching one at the other side.
  int possible = 0;     // A bar this wide may be hidden in it.
};

template <typename Line>
Margin MeasureMargin(int count, Line line) {
  const int width = BlackMargin(count, line);
  return {width, EndsSharply(width, count, line) && IsPureBlack(width, line), width};
}

// Subtitles lie in the bottom bar, and leave only its ends black.
Margin MeasureBottomMargin(const cv::Mat1b& gray) {
  const auto upwards = [](const cv::Mat1b& part) { return [&part](int i) { return part.row(part.rows - 1 - i); }; };
  const Margin whole = MeasureMargin(gray.rows, upwards(gray));
  if (whole.is_bar || whole.width == 0) return whole;
  const int end = std::max(gray.cols / 16, 1);
  cv::Mat1b ends;
  cv::hconcat(gray.colRange(0, end), gray.colRange(gray.cols - end, gray.cols), ends);
  const Margin beside = MeasureMargin(gray.rows, upwards(ends));
  return beside.is_bar ? beside : Margin{.width = whole.width, .possible = std::max(whole.width, beside.width)};
}

struct BarPair {
  int first = 0, last = 0, possible = 0;
};

// In pixels of a side that has `count` lines and is displayed `displayed` long. `has_equal_bars` is what
// InsideBlackBars() says.
BarPair DetectBarPair(const Margin& first, const Margin& last, bool has_equal_bars, int count, int displayed) {
  constexpr int kMaxUnequal = 3;
  constexpr int kMaxBarredFactor = 4;  // Less than a quarter of the side is a title or a lamp, and not a picture.
  const auto in_pixels = [&](int lines) { return (lines * displayed + count - 1) / count; };
  const int wider = in_pixels(std::max(first.width, last.width));
  const int possible = in_pixels(std::max(first.possible, last.possible));
  if (has_equal_bars && std::abs(first.width - last.width) <= kMaxUnequal) return {wider, wider, wider};
  const auto is_bar_or_none = [](const Margin& margin) { return margin.is_bar || margin.width <= kMaxUnequal; };
  const bool clear = (first.is_bar || last.is_bar) && is_bar_or_none(first) && is_bar_or_none(last) &&
                     (count - first.width - last.width) * kMaxBarredFactor >= count;
  return clear ? BarPair{in_pixels(first.width), in_pixels(last.width), possible} : BarPair{.possible = possible};
}

// Each pair of bars is measured between the other pair, whose black would darken its lines.
BarDetection DetectBarsIn(const cv::Mat1b& gray, cv::Point equal_cells, const Bars& skipped, cv::Size display) {
  const auto between = [](int first, int last, int count, int displayed) {
    return cv::Range(first * count / displayed, count - last * count / displayed);
  };
  const cv::Mat1b rows = gray.colRange(between(skipped.left, skipped.right, gray.cols, display.width));
  const cv::Mat1b columns = gray.rowRange(between(skipped.top, skipped.bottom, gray.rows, display.height));
  const Margin left = MeasureMargin(gray.cols, [&](int x) { return columns.col(x); });
  const Margin right = MeasureMargin(gray.cols, [&](int x) { return columns.col(gray.cols - 1 - x); });
  const Margin top = MeasureMargin(gray.rows, [&](int y) { return rows.row(y); });
  const BarPair across = DetectBarPair(left, right, equal_cells.x > 0, gray.cols, display.width);
  const BarPair down = DetectBarPair(top, MeasureBottomMargin(rows), equal_cells.y > 0, gray.rows, display.height);
  return {.found = {across.first, down.first, across.last, down.last}, .possible = {across.possible, down.possible}};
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

std::optional<BarDetection> DetectBars(const Frame& frame) {
  if (frame.IsBlank()) return std::nullopt;
  const cv::Mat1b& coarse = frame.Gray(View::k352);
  const cv::Size display = frame.display_size();
  const cv::Rect lit = LitPart(coarse);
  if (lit.empty()) return BarDetection{.possible = display / 2};
  const auto across = [&](int lines) { return lines * display.width / coarse.cols; };
  const auto down = [&](int lines) { return lines * display.height / coarse.rows; };
  const Bars unlit{across(lit.x), down(lit.y), across(coarse.cols - lit.br().x), down(coarse.rows - lit.br().y)};
  const cv::Mat1b& gray = unlit == Bars() ? coarse : frame.DetailedGray(Detail::k704);
  return DetectBarsIn(gray, InsideBlackBars(frame).tl(), unlit, display);
}

cv::Rect InsideBlackBars(const Frame& frame) {
  const cv::Mat1b& gray = frame.Gray(View::k352);
  const cv::Rect lit = LitPart(gray);
  const int top = BarWidth(gray.rows, {lit.y, lit.br().y}, [&](int y) { return gray.row(y); });
  const cv::Mat1b between = gray.rowRange(top * kFinePixelsInCell, gray.rows - top * kFinePixelsInCell);
  const int left = BarWidth(gray.cols, {lit.x, lit.br().x}, [&](int x) { return between.col(x); });
  return {cv::Point(left, top), frame.size(View::k88) - cv::Size(2 * left, 2 * top)};
}

cv::Rect BarTracker::Inside(const Frame& frame) {
  constexpr double kSecondsToCount = 0.5;
  const cv::Rect now = InsideBlackBars(frame);
  if (now != candidate_) {
    candidate_ = now;
    candidate_since_ = Seconds(frame.time());
  }
  // An edge that lies on a cell's border must not flicker between two cells.
  const bool nearly_same = std::abs(now.x - inside_.x) <= 1 && std::abs(now.y - inside_.y) <= 1;
  if (inside_.empty()) {
    inside_ = now;
  } else if (!nearly_same) {
    inside_ = Seconds(frame.time()) - candidate_since_ >= kSecondsToCount ? now : inside_ | now;
  }
  return inside_;
}

}  // namespace fovea
