#include "src/reframe/gaze_field.h"

#include <opencv2/imgproc.hpp>

#include "src/reframe/boxes.h"

namespace fovea::reframe {

GazeField::GazeField(const Map& density, cv::Size picture)
    : cells_a_pixel_(cv::Point2d(1.0 * density.cols / picture.width, 1.0 * density.rows / picture.height)) {
  cv::integral(density, sums_, CV_32F);
}

float GazeField::Before(float x, float y) const {
  const float across = std::clamp(x * cells_a_pixel_.x, 0.0F, static_cast<float>(sums_.cols - 1));
  const float down = std::clamp(y * cells_a_pixel_.y, 0.0F, static_cast<float>(sums_.rows - 1));
  const int column = std::min(static_cast<int>(across), sums_.cols - 2);
  const int row = std::min(static_cast<int>(down), sums_.rows - 2);
  const auto along = [&, part = across - static_cast<float>(column)](const float* sums) {
    return sums[column] + part * (sums[column + 1] - sums[column]);
  };
  const float above = along(sums_[row]);
  return above + (down - static_cast<float>(row)) * (along(sums_[row + 1]) - above);
}

float GazeField::Within(const cv::Rect2f& box) const {
  if (sums_.empty()) return 0;
  const auto [right, bottom] = box.br();
  return Before(right, bottom) - Before(box.x, bottom) - Before(right, box.y) + Before(box.x, box.y);
}

// Looks that land near it are meant for it.
float GazeField::On(const SceneFace& face) const { return Within(Grown(face.box, 0.3F)); }

}  // namespace fovea::reframe
