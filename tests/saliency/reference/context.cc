#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/saliency/reference/reference.h"
#include "tests/saliency/reference/steps.h"

// The two loops over all pairs of patches are compiled for wide vectors as well, or the tests would take minutes.
#ifdef __x86_64__
#define FOVEA_WIDE_VECTORS __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define FOVEA_WIDE_VECTORS
#endif

namespace fovea::reference {
namespace {

constexpr int kNeighbours = 64;
constexpr int kTileRows = 6;
constexpr int kTileColumns = 32;

// In floats: a frame takes 80 billion multiply-adds.
struct Patches {
  cv::Mat1f values;  // A patch a row.
  std::vector<float> squared_norms;
  std::vector<float> x;
  std::vector<float> y;
};

Planes Scaled(Planes image, double scale) {
  const cv::Size size(cvCeil(image[0].cols * scale - 1e-9), cvCeil(image[0].rows * scale - 1e-9));
  for (Plane& plane : image) plane = Resize(plane, size);
  return image;
}

void AddPatches(const Planes& image, int radius, int stride, double unit_length, Patches& patches) {
  const int side = 2 * radius + 1;
  for (int y = radius; y < image[0].rows - radius; y += stride) {
    for (int x = radius; x < image[0].cols - radius; x += stride) {
      cv::Mat1f patch(1, 3 * side * side);
      auto next = patch.begin();
      for (const Plane& plane : image) {
        const Plane square = plane(cv::Rect(x - radius, y - radius, side, side));
        next = std::copy(square.begin(), square.end(), next);
      }
      patches.values.push_back(patch);
      patches.squared_norms.push_back(static_cast<float>(patch.dot(patch)));
      patches.x.push_back(static_cast<float>((x + 1) / unit_length));
      patches.y.push_back(static_cast<float>((y + 1) / unit_length));
    }
  }
}

cv::Mat1f PadRows(const cv::Mat1f& matrix, int multiple) {
  cv::Mat1f padded;
  cv::copyMakeBorder(matrix, padded, 0, multiple - matrix.rows % multiple, 0, 0, cv::BORDER_CONSTANT, 0);
  return padded;
}

// The matrix product, of sizes that are whole numbers of tiles.
FOVEA_WIDE_VECTORS void Product(const cv::Mat1f& left, const cv::Mat1f& right, cv::Mat1f& product) {
  for (int x = 0; x < right.cols; x += kTileColumns) {
    for (int y = 0; y < left.rows; y += kTileRows) {
      float sums[kTileRows][kTileColumns] = {};
      for (int k = 0; k < left.cols; ++k) {
        for (int i = 0; i < kTileRows; ++i) {
#pragma omp simd
          for (int j = 0; j < kTileColumns; ++j) sums[i][j] += left[y + i][k] * right[k][x + j];
        }
      }
      for (int i = 0; i < kTileRows; ++i) std::copy_n(sums[i], kTileColumns, &product(y + i, x));
    }
  }
}

// Takes a query's dot products with the candidates, and overwrites them. `nearest` holds some kNeighbours candidates
// on entry, whose distances bound the search, and the nearest on return.
FOVEA_WIDE_VECTORS double MeanOfNearest(const Patches& queries, int query, const Patches& candidates, float* row,
                                        std::vector<int>& nearest) {
  const int count = candidates.values.rows;
  const float norm = queries.squared_norms[query];
  const cv::Point2f at(queries.x[query], queries.y[query]);
  for (int c = 0; c < count; ++c) {
    const float dx = at.x - candidates.x[c];
    const float dy = at.y - candidates.y[c];
    const float divisor = 1 + 3 * std::sqrt(dx * dx + dy * dy);
    row[c] = (norm + candidates.squared_norms[c] - 2 * row[c]) / (divisor * divisor);
  }
  const auto closer = [row](int a, int b) { return row[a] < row[b]; };
  const float bound = row[*std::ranges::max_element(nearest, closer)];
  nearest.clear();
  for (int c = 0; c < count; ++c) {
    if (row[c] <= bound) nearest.push_back(c);
  }
  std::nth_element(nearest.begin(), nearest.begin() + kNeighbours, nearest.end(), closer);
  nearest.resize(kNeighbours);
  double sum = 0;
  for (const int c : nearest) sum += std::sqrt(std::max(row[c], 0.F));
  return sum / kNeighbours;
}

Plane AtScale(const Planes& full, double scale, int radius) {
  const Planes image = Scaled(full, scale);
  const double length = std::max(image[0].rows, image[0].cols);
  Patches queries;
  Patches candidates;
  AddPatches(image, radius, 1, length, queries);
  for (const double t : {1.0, 0.5, 0.25}) {
    if (scale * t >= 0.2) AddPatches(Scaled(image, t), radius, radius, length * t, candidates);
  }

  constexpr int kBlock = 16 * kTileRows;
  const cv::Mat1f left = PadRows(queries.values, kBlock);
  const cv::Mat1f right = PadRows(candidates.values, kTileColumns).t();
  const int inner_width = image[0].cols - 2 * radius;
  Plane saliency = Plane::zeros(image[0].size());
  cv::Mat1f products(kBlock, right.cols);
  std::vector<int> nearest;
  for (int c = 0; c < kNeighbours; ++c) nearest.push_back(c);
  for (int q = 0; q < queries.values.rows; ++q) {
    if (q % kBlock == 0) Product(left.rowRange(q, q + kBlock), right, products);
    const double distance = MeanOfNearest(queries, q, candidates, products[q % kBlock], nearest);
    saliency(radius + q / inner_width, radius + q % inner_width) =
        1 - std::exp(-49 / std::pow(2 * radius + 1, 2) * distance);
  }
  return Resize(saliency, full[0].size());
}

}  // namespace

cv::Mat1d Context(const FrameWindow& window) {
  const cv::Mat3b& bgr = window.current->Bgr(View::k352);
  cv::Mat3b small;
  cv::resize(bgr, small, {cvCeil(bgr.cols * 250.0 / 352), cvCeil(bgr.rows * 250.0 / 352)}, 0, 0, cv::INTER_AREA);
  Planes image = Lab8(small);
  for (Plane& plane : image) {
    plane = Unit(plane);
    plane -= cv::mean(plane);  // Distances stay the same, and the products lose fewer digits.
  }
  const Plane mean =
      (AtScale(image, 1, 3) + AtScale(image, 0.8, 2) + AtScale(image, 0.5, 1) + AtScale(image, 0.3, 1)) / 4;
  return AttendToFoci(mean, 0.8 * Max(mean));
}

}  // namespace fovea::reference
