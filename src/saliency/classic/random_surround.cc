// Vikram 2012: each pixel's distance in Lab from the means of the random rectangles that cover it.
// The authors' optional histogram equalisation is left out, because it flattens the peaks that fusion needs.
#include <array>
#include <cmath>
#include <vector>

#include <opencv2/imgproc.hpp>

#include "src/saliency/classic/classic.h"
#include "src/saliency/kernels/planes.h"
#include "src/saliency/kernels/separable.h"
#include "src/saliency/kernels/size_cache.h"

namespace fovea::saliency {
namespace {

constexpr int kRectangles = 1000;

// The sum of distances is tabulated for this many values, spread over a channel's range, and interpolated.
constexpr int kKnots = 16;

// On the grid of View::k88. A low-discrepancy sequence (Roberts' R4) replaces random draws: it is the same in every
// frame, and nearer to the mean of all draws than any one draw is.
struct RandomRectangles {
  explicit RandomRectangles(cv::Size grid) {
    constexpr double kRoot = 1.1673039782614187;  // Of x^5 = x + 1.
    for (int i = 0; i < kRectangles; ++i) {
      const auto draw = [&](int dimension, int length) {
        return cvRound(std::fmod(0.5 + i * std::pow(kRoot, -dimension), 1.0) * length);
      };
      const cv::Rect area(cv::Point(draw(1, grid.width), draw(2, grid.height)),
                          cv::Point(draw(3, grid.width), draw(4, grid.height)));
      if (!area.empty()) rectangles.push_back(area);
    }
  }

  std::vector<cv::Rect> rectangles;
};

// For each cell and knot, the knot's distances from the means of the rectangles over the cell, summed.
// `table` starts as zeros, and has a row and a column of cells to spare.
void TabulateDistances(const RandomRectangles& random, const Map& plane, ValueRange range, Map table) {
  Scratch scratch;
  Map integral = scratch.Take(plane.size() + cv::Size(1, 1));
  cv::integral(plane, integral, CV_32F);  // Exact: the sums are whole numbers below 2^24.
  std::array<float, kKnots> knots;
  for (int k = 0; k < kKnots; ++k) knots[k] = range.low + range.width() * static_cast<float>(k) / (kKnots - 1);

  for (const cv::Rect& area : random.rectangles) {
    const cv::Point end = area.br();
    const float mean = (integral(end) - integral(area.y, end.x) - integral(end.y, area.x) + integral(area.tl())) /
                       static_cast<float>(area.area());
    const auto mark_corner = [&](int y, int x, float sign) {
      float* sums = &table(y, x * kKnots);
      for (int k = 0; k < kKnots; ++k) sums[k] += sign * std::abs(knots[k] - mean);
    };
    mark_corner(area.y, area.x, 1);
    mark_corner(area.y, end.x, -1);
    mark_corner(end.y, area.x, -1);
    mark_corner(end.y, end.x, 1);
  }

  const Map zeros = scratch.Zeros({table.cols, 1});
  for (int y = 0; y < plane.rows; ++y) {
    const float* __restrict above = y == 0 ? zeros[0] : table[y - 1];
    float* __restrict sums = table[y];
    std::array<float, kKnots> along_row = {};
    for (int x = 0; x < plane.cols * kKnots; x += kKnots) {
#pragma omp simd
      for (int k = 0; k < kKnots; ++k) {
        along_row[k] += sums[x + k];
        sums[x + k] = along_row[k] + above[x + k];
      }
    }
  }
}

void AddSquaredDistances(const RandomRectangles& random, const Frame& frame, int channel, Map squares) {
  Scratch scratch;
  const Map values = scratch.Take(squares.size());
  WidenChannel(frame.Lab(View::k176), channel, values);
  const ValueRange range = FindRange(values);
  if (range.width() == 0) return;

  const Map small = scratch.Take(frame.size(View::k88));
  WidenChannel(frame.Lab(View::k88), channel, small);
  const Map table = scratch.Zeros({(small.cols + 1) * kKnots, small.rows + 1});
  TabulateDistances(random, small, range, table);

  const float knots_per_level = (kKnots - 1.001F) / range.width();  // Keeps the highest value below the last knot.
  for (int y = 0; y < values.rows; ++y) {
    const float* sums = table[y / 2];
    for (int x = 0; x < values.cols; ++x) {
      const float position = (values(y, x) - range.low) * knots_per_level;
      const int knot = static_cast<int>(position);
      const float* below = sums + x / 2 * kKnots + knot;
      const float sum = below[0] + (position - static_cast<float>(knot)) * (below[1] - below[0]);
      squares(y, x) += sum * sum;
    }
  }
}

}  // namespace

Map RandomSurround(const FrameWindow& window) {
  const Frame& frame = *window.current;
  const auto random = CachedForSize<RandomRectangles>(frame.size(View::k88));
  Scratch scratch;
  Map lengths = scratch.Zeros(frame.size(View::k176));
  for (int channel = 0; channel < 3; ++channel) AddSquaredDistances(*random, frame, channel, lengths);
  cv::sqrt(lengths, lengths);
  StretchToUnit(lengths);
  cv::Mat1b levels;
  lengths.convertTo(levels, CV_8U, 255);
  cv::Mat1b median;
  cv::medianBlur(levels, median,
                 3);  // Twice, for the authors' 11x11 at twice the size; OpenCV's 5x5 is 4 times slower.
  cv::medianBlur(median, levels, 3);
  levels.convertTo(lengths, CV_32F);
  Map saliency = Resample(lengths, frame.size(View::k88));
  StretchToUnit(saliency);
  return saliency;
}

}  // namespace fovea::saliency
