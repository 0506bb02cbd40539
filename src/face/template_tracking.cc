#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <numeric>

#include <opencv2/core.hpp>

#include "src/face/face_tracker.h"

namespace fovea {
namespace {

constexpr int kPatchSide = 16;  // Cells across a face's box.
constexpr int kPatchCells = kPatchSide * kPatchSide;
constexpr int kPatchReach = 8;
constexpr int kRegionSide = kPatchSide + 2 * kPatchReach;
constexpr float kMinCorrelation = 0.6F;

template <int Side>
using Cells = std::array<float, static_cast<size_t>(Side) * Side>;

// A grid on one of a frame's views, in that view's pixels from its corner.
struct CellGrid {
  cv::Point2f middle, cell;
};

template <int Side>
Cells<Side> SampleGrid(const cv::Mat1b& view, const CellGrid& grid) {
  struct Tap {
    int low, high;
    float share;
  };
  const auto tap = [](int i, float middle, float cell, int length) {
    const float at = middle + (static_cast<float>(i) - (Side - 1) / 2.F) * cell - 0.5F;
    const float inside = std::clamp(at, 0.F, static_cast<float>(length - 1));
    const int low = static_cast<int>(inside);
    return Tap{low, std::min(low + 1, length - 1), inside - static_cast<float>(low)};
  };
  const auto mix = [](float low, float high, float share) { return low + (high - low) * share; };
  std::array<Tap, Side> columns;
  for (int x = 0; x < Side; ++x) columns[x] = tap(x, grid.middle.x, grid.cell.x, view.cols);
  Cells<Side> cells;
  for (int y = 0, i = 0; y < Side; ++y) {
    const Tap row = tap(y, grid.middle.y, grid.cell.y, view.rows);
    const uint8_t *upper = view[row.low], *lower = view[row.high];
    for (const auto [low, high, share] : columns)
      cells[i++] = mix(mix(upper[low], upper[high], share), mix(lower[low], lower[high], share), row.share);
  }
  return cells;
}

// The whole-cell shift with the least sum of absolute differences. Of equals, the shortest.
cv::Point2f BestWholeShift(const Cells<kPatchSide>& patch, const Cells<kRegionSide>& region) {
  std::array<uint8_t, kPatchCells> reference;
  std::array<uint8_t, std::tuple_size_v<Cells<kRegionSide>>> there;
  std::ranges::copy(patch, reference.begin());
  std::ranges::copy(region, there.begin());
  cv::Point best;
  int least = INT_MAX;
  for (cv::Point shift(0, -kPatchReach); shift.y <= kPatchReach; ++shift.y) {
    for (shift.x = -kPatchReach; shift.x <= kPatchReach; ++shift.x) {
      const uint8_t* corner = &there[(shift.y + kPatchReach) * kRegionSide + shift.x + kPatchReach];
      int cost = shift.dot(shift);
      for (int y = 0; y < kPatchSide; ++y) {
        for (int x = 0; x < kPatchSide; ++x)
          cost += std::abs(reference[y * kPatchSide + x] - corner[y * kRegionSide + x]);
      }
      if (cost < least) std::tie(least, best) = std::pair(cost, shift);
    }
  }
  return best;
}

// With a mean of 0 and a length of 1, so that lighting does not matter. All zeros if it is flat.
Cells<kPatchSide> Standardized(Cells<kPatchSide> cells) {
  const float mean = std::reduce(cells.begin(), cells.end()) / kPatchCells;
  for (float& cell : cells) cell -= mean;
  const float length = std::sqrt(std::transform_reduce(cells.begin(), cells.end(), cells.begin(), 0.F));
  const float gain = length > 1 ? 1 / length : 0;
  for (float& cell : cells) cell *= gain;
  return cells;
}

// Refines shift and zoom by Gauss-Newton steps. Returns the correlation.
float AlignGrid(const Cells<kPatchSide>& reference, const cv::Mat1b& view, CellGrid& grid) {
  constexpr int kSteps = 3;
  constexpr float kMiddle = (kPatchSide - 1) / 2.F;
  std::array<cv::Vec3f, kPatchCells> jacobian{};
  cv::Matx33f normal = cv::Matx33f::diag({1e-3F, 1e-3F, 1e-1F});  // Damping, for what is unobservable.
  for (int y = 1; y < kPatchSide - 1; ++y) {
    for (int x = 1; x < kPatchSide - 1; ++x) {
      const int i = y * kPatchSide + x;
      const float right = (reference[i + 1] - reference[i - 1]) / 2;
      const float down = (reference[i + kPatchSide] - reference[i - kPatchSide]) / 2;
      jacobian[i] = {right, down, right * (static_cast<float>(x) - kMiddle) + down * (static_cast<float>(y) - kMiddle)};
      normal += jacobian[i] * jacobian[i].t();
    }
  }
  const cv::Matx33f inverse = normal.inv();
  for (int step = 0;; ++step) {
    const Cells<kPatchSide> seen = Standardized(SampleGrid<kPatchSide>(view, grid));
    if (step == kSteps) return std::transform_reduce(seen.begin(), seen.end(), reference.begin(), 0.F);
    cv::Vec3f gradient;
    for (int i = 0; i < kPatchCells; ++i) gradient += jacobian[i] * (reference[i] - seen[i]);
    const cv::Vec3f change = inverse * gradient;
    grid.middle += {std::clamp(change[0], -1.F, 1.F) * grid.cell.x, std::clamp(change[1], -1.F, 1.F) * grid.cell.y};
    grid.cell *= 1 + std::clamp(change[2], -0.05F, 0.05F);
  }
}

// The smallest view that has about a pixel for each cell.
const cv::Mat1b& ViewForFace(const Frame& frame, float width, Detail detail) {
  const float needed = 0.9F * kPatchSide * static_cast<float>(frame.display_size().width) / width;
  for (const View view : {View::k88, View::k176, View::k352}) {
    if (static_cast<float>(frame.size(view).width) >= needed) return frame.Gray(view);
  }
  for (Detail level = Detail::k704;; level = static_cast<Detail>(static_cast<int>(level) + 1)) {
    const cv::Mat1b& gray = frame.DetailedGray(level);
    if (level >= detail || static_cast<float>(gray.cols) >= needed) return gray;
  }
}

}  // namespace

std::optional<Face> TrackFace(const Face& face, cv::Point2f expected_shift, const Frame& before, const Frame& after,
                              Detail detail) {
  const cv::Size2f display = after.display_size();
  // A client may shrink each frame by another factor, so the two views can differ in size.
  const auto scale_of = [&](const cv::Mat1b& view) {
    return cv::Point2f(static_cast<float>(view.cols) / display.width, static_cast<float>(view.rows) / display.height);
  };
  const auto grid_on = [&](const cv::Mat1b& view, cv::Point2f shift) {
    const cv::Rect2f box = MoveFace({.box = face.box + shift}, scale_of(view)).box;
    return CellGrid{MiddleOf(box), {box.width / kPatchSide, box.height / kPatchSide}};
  };
  const cv::Mat1b& earlier = ViewForFace(before, face.box.width, detail);
  const cv::Mat1b& view = ViewForFace(after, face.box.width, detail);
  const Cells<kPatchSide> patch = SampleGrid<kPatchSide>(earlier, grid_on(earlier, {}));

  CellGrid grid = grid_on(view, expected_shift);
  const cv::Point2f cell = grid.cell;
  const cv::Point2f whole = BestWholeShift(patch, SampleGrid<kRegionSide>(view, grid));
  grid.middle += {whole.x * cell.x, whole.y * cell.y};
  if (!(AlignGrid(Standardized(patch), view, grid) >= kMinCorrelation)) return std::nullopt;

  const float zoom = grid.cell.x / cell.x;
  const cv::Point2f middle(grid.middle.x / scale_of(view).x, grid.middle.y / scale_of(view).y);
  return MoveFace(face, {zoom, zoom}, middle - MiddleOf(face.box) * zoom);
}

}  // namespace fovea
