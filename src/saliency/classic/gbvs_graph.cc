#include "src/saliency/classic/gbvs_graph.h"

#include <cmath>

#include <opencv2/core.hpp>

#include "src/saliency/kernels/planes.h"

namespace fovea::saliency {
namespace {

constexpr double kGridLongSide = 32;

AxisWeights Halve(int length) {
  constexpr std::array kTaps = {1.F, 5.F, 10.F, 10.F, 5.F, 1.F};
  return Slide(kTaps, {.first = -2, .step = 2, .outputs = length / 2}, length, Edge::kRenormalize);
}

cv::Size GridFor(cv::Size view) {
  const double scale = kGridLongSide / std::max(view.width, view.height);
  return {cvRound(view.width * scale), cvRound(view.height * scale)};
}

AxisWeights Nearness(cv::Size grid, int length) {
  return Gaussian(length - 1, 0.15 * (grid.width + grid.height) / 2, length, Edge::kZero);
}

AxisWeights BlurAndEnlarge(int length, int enlarged) {
  return Chain(Gaussian(1, 0.02 * kGridLongSide, length, Edge::kReplicate), ResizeCubic(length, enlarged));
}

}  // namespace

GbvsGraph::GbvsGraph(cv::Size view)
    : grid_(GridFor(view)),
      nearness_down_(Nearness(grid_, grid_.height), Axis::kVertical),
      nearness_across_(Nearness(grid_, grid_.width), Axis::kHorizontal),
      finish_(BlurAndEnlarge(grid_.height, view.height / 4), BlurAndEnlarge(grid_.width, view.width / 4)) {
  shrinks_.push_back(SeparableFilter::Alike(view, [](int length) { return Chain(Halve(length), Halve(length / 2)); }));
  for (int level = 1; level < kLevels; ++level) {
    const cv::Size size = level_size(level - 1);
    const bool too_thin = std::min(size.width, size.height) <= 10;
    shrinks_.push_back(too_thin ? SeparableFilter::Resizing(size, size) : SeparableFilter::Alike(size, Halve));
  }
  for (int level = 0; level < kLevels; ++level) {
    to_grid_.push_back(SeparableFilter::Resizing(level_size(level), grid_, ResizeCubic));
  }
}

GbvsGraph::Pyramid GbvsGraph::Shrink(const Map& plane, Scratch& scratch) const {
  Pyramid pyramid;
  for (int level = 0; level < kLevels; ++level) {
    pyramid[level] = scratch.Take(level_size(level));
    shrinks_[level].Apply(level == 0 ? plane : pyramid[level - 1], pyramid[level]);
  }
  return pyramid;
}

// Each cell's differences from all others, weighted by nearness. For a fixed value in place of the cell's own, that is
// a blur; so it is computed for a few such knots across [0, 1], and interpolated.
void GbvsGraph::SumDissimilarity(const Map& cells, Map sums) const {
  constexpr int kKnots = 10;
  const int width = grid_.width;
  Scratch scratch;
  Map table = scratch.Take(grid_.height, kKnots * width);
  for (int y = 0; y < grid_.height; ++y) {
    const float* __restrict values = cells[y];
    float* __restrict differences = table[y];
    for (int k = 0; k < kKnots; ++k, differences += width) {
      const float knot = static_cast<float>(k) / (kKnots - 1);
      for (int x = 0; x < width; ++x) differences[x] = std::abs(values[x] - knot);
    }
  }
  const Map between = scratch.Take(table.size());
  nearness_down_.Apply(table, between);
  nearness_across_.Apply(between.reshape(1, grid_.height * kKnots), table.reshape(1, grid_.height * kKnots));
  for (int y = 0; y < grid_.height; ++y) {
    for (int x = 0; x < width; ++x) {
      const float position = cells(y, x) * (kKnots - 1.001F);  // Keeps the highest value below the last knot.
      const int knot = static_cast<int>(position);
      const float* below = &table(y, knot * width + x);
      sums(y, x) = below[0] + (position - static_cast<float>(knot)) * (below[width] - below[0]);
    }
  }
}

// The chain's weights are symmetric, so its equilibrium is their normalised row sums, and it need not be iterated.
void GbvsGraph::AddActivation(const Map& feature, int level, Map sum, bool sparse) const {
  constexpr float kRoundingNoise = 1e-5F;
  Scratch scratch;
  const Map cells = scratch.Take(grid_);
  to_grid_[level].Apply(feature, cells);
  if (sparse) cv::max(cells, 0, cells);  // Else the zeros fall between two knots, where interpolation is at its worst.
  Map activation = scratch.Take(grid_);
  if (FindRange(cells).width() > kRoundingNoise) {
    StretchToUnit(cells);
    SumDissimilarity(cells, activation);
  } else {
    activation = 1;
  }
  const auto gain = static_cast<float>(1 / cv::sum(activation)[0]);
  float* next = sum[0];
  for (const float value : Cells(activation)) *next++ += value * gain * std::sqrt(value * gain);
}

Map GbvsGraph::Finish(const Map& sum) const {
  const Map faded = sum.clone();
  FadeBorder(faded, 4);
  Map saliency(finish_.output_size());
  finish_.Apply(faded, saliency);
  StretchToUnit(saliency);
  return saliency;
}

void FadeBorder(Map map, int border) {
  border = std::min(border, std::min(map.rows, map.cols) / 2);
  const auto gains = [&](int length) {
    std::vector<float> result(length, 1);
    for (int i = 0; i < border; ++i) {
      result[i] = result[length - 1 - i] = static_cast<float>(i + 1) / static_cast<float>(border + 1);
    }
    return result;
  };
  const std::vector<float> down = gains(map.rows);
  const std::vector<float> across = gains(map.cols);
  for (int y = 0; y < map.rows; ++y) {
    for (int x = 0; x < map.cols; ++x) map(y, x) *= down[y] * across[x];
  }
}

}  // namespace fovea::saliency
