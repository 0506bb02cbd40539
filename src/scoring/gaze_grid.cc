#include "src/scoring/gaze_grid.h"

#include <algorithm>

#include <opencv2/imgproc.hpp>

#include "src/base/checkpoint.h"
#include "src/scoring/kernels.h"

namespace fovea {
namespace {

// The cells of a line of `length` that a kernel at `center` reaches.
cv::Range Reach(int center, int radius, int length) {
  return {std::max(center - radius, 0), std::min(center + radius + 1, length)};
}

void AddMirrored(std::span<const float> kernel, int center, std::span<float> line) {
  const int length = static_cast<int>(line.size());
  int position = center - static_cast<int>(kernel.size()) / 2;
  for (const float tap : kernel) {
    line[position >= 0 && position < length ? position : cv::borderInterpolate(position, length, cv::BORDER_REFLECT)] +=
        tap;
    ++position;
  }
}

}  // namespace

GazeGrid::GazeGrid(cv::Size display_size, double sigma_pixels, int max_cells) : display_size_(display_size) {
  const double scale = std::min(1.0, 1.0 * max_cells / std::max(display_size.width, display_size.height));
  size_ = {std::max(1, cvRound(display_size.width * scale)), std::max(1, cvRound(display_size.height * scale))};
  const double sigma = sigma_pixels * scale;
  kernel_ = cv::getGaussianKernel(2 * cvFloor(4 * sigma + 0.5) + 1, sigma, CV_32F);
}

std::vector<cv::Point> GazeGrid::Cells(std::span<const GazePoint> points) const {
  const double across = 1.0 * size_.width / display_size_.width;
  const double down = 1.0 * size_.height / display_size_.height;
  std::vector<cv::Point> cells;
  cells.reserve(points.size());
  for (const auto& [pixel, observer] : points) {
    cells.emplace_back(std::clamp(cvFloor((pixel.x + 0.5) * across), 0, size_.width - 1),
                       std::clamp(cvFloor((pixel.y + 0.5) * down), 0, size_.height - 1));
  }
  return cells;
}

// Few rows hold gaze, so each of those is blurred across and then added to the rows around it.
Map GazeGrid::Blur(std::vector<cv::Point> cells) const {
  std::ranges::sort(cells, {}, [](cv::Point cell) { return std::pair(cell.y, cell.x); });
  const int radius = static_cast<int>(kernel_.size()) / 2;
  Map blurred = Map::zeros(size_);
  std::vector<float> across(size_.width);
  std::vector<float> down(size_.height);
  for (auto cell = cells.begin(); cell != cells.end();) {
    Checkpoint();
    const cv::Point first = *cell;
    for (; cell != cells.end() && cell->y == first.y; ++cell) AddMirrored(kernel_, cell->x, across);
    AddMirrored(kernel_, first.y, down);
    const cv::Range columns(Reach(first.x, radius, size_.width).start,
                            Reach(std::prev(cell)->x, radius, size_.width).end);
    const cv::Range rows = Reach(first.y, radius, size_.height);
    AddOuterProduct(std::span(down).subspan(rows.start, rows.size()),
                    std::span(across).subspan(columns.start, columns.size()), &blurred(rows.start, columns.start),
                    size_.width);
    std::fill_n(down.begin() + rows.start, rows.size(), 0);
    std::fill_n(across.begin() + columns.start, columns.size(), 0);
  }
  return blurred;
}

}  // namespace fovea
