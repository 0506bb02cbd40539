#include <algorithm>

#include <opencv2/imgproc.hpp>

#include "src/saliency/classic/classic.h"
#include "src/saliency/kernels/planes.h"
#include "src/saliency/kernels/separable.h"
#include "src/saliency/kernels/size_cache.h"

namespace fovea::saliency {
namespace {

// Distances vary slowly, so they are measured between blocks of cells.
struct FociGrid {
  static constexpr int kBlocksOnLongSide = 44;

  explicit FociGrid(cv::Size size)
      : block(std::max(size.width, size.height) / kBlocksOnLongSide),
        blocks((size.width + block - 1) / block, (size.height + block - 1) / block),
        enlarge(SeparableFilter::Resizing(blocks, size)) {}

  int block;
  cv::Size blocks;
  SeparableFilter enlarge;
};

void FindBlockPeaks(const Map& map, int block, Map peaks) {
  Scratch scratch;
  Map column_peaks = scratch.Take(1, map.cols);
  for (int y = 0; y < peaks.rows; ++y) {
    std::copy_n(map[y * block], map.cols, column_peaks[0]);
    for (int row = y * block + 1; row < std::min((y + 1) * block, map.rows); ++row) {
      const float* next = map[row];
      for (float& peak : Cells(column_peaks)) peak = std::max(peak, *next++);
    }
    for (int x = 0; x < peaks.cols; ++x) {
      peaks(y, x) =
          *std::max_element(column_peaks[0] + x * block, column_peaks[0] + std::min((x + 1) * block, map.cols));
    }
  }
}

}  // namespace

void AttendToFoci(Map map, FociOptions options) {
  constexpr int kThresholds = 5;
  const auto grid = CachedForSize<FociGrid>(map.size());
  Scratch scratch;
  const Map peaks = scratch.Take(grid->blocks);
  FindBlockPeaks(map, grid->block, peaks);
  const float highest = FindRange(peaks).high;

  Map distance = scratch.Take(grid->blocks);
  Map nearness = scratch.Zeros(grid->blocks);
  for (int i = 0; i < kThresholds; ++i) {
    const float share = options.threshold + options.spread * (static_cast<float>(2 * i) / (kThresholds - 1) - 1);
    cv::distanceTransform(peaks < share * highest, distance, cv::DIST_L2, cv::DIST_MASK_PRECISE);
    StretchToUnit(distance);
    const float* next = distance[0];
    for (float& sum : Cells(nearness)) sum += 1 - *next++;
  }

  const Map gains = scratch.Take(map.size());
  grid->enlarge.Apply(nearness, gains);
  const float* next = gains[0];
  for (float& value : Cells(map)) value *= *next++;
  StretchToUnit(map);
}

}  // namespace fovea::saliency
