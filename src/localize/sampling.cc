#include "src/localize/sampling.h"

#include <algorithm>

namespace fovea::localize {

int OctaveFor(float scale) {
  constexpr float kMaxScale = 1.45F;  // In an octave's pixels. A larger scale would alias.
  int octave = 0;
  while (octave < kOctaves - 1 && scale > kMaxScale * static_cast<float>(1 << octave)) ++octave;
  return octave;
}

Grid Grid::Square(int side) {
  Grid grid;
  const float middle = static_cast<float>(side - 1) / 2;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      grid.x.push_back(static_cast<float>(column) - middle);
      grid.y.push_back(static_cast<float>(row) - middle);
    }
  }
  return grid;
}

OctavePose::OctavePose(const Pyramid& pyramid, const Pose& pose) : OctavePose(pyramid, pose, OctaveFor(pose.scale())) {}

OctavePose::OctavePose(const Pyramid& pyramid, const Pose& pose, int octave) : pixels(pyramid[octave].pixels) {
  const float shrink = 1 / static_cast<float>(1 << octave);
  own = {pose.centre * shrink - cv::Point2f(pyramid[octave].origin), pose.axes * shrink};
}

void OctavePose::MaskOutside(PointList points, float* weights) const {
  const float half_width = static_cast<float>(pixels.cols - 1) / 2,
              half_height = static_cast<float>(pixels.rows - 1) / 2;
  const cv::Matx23f place = Pose{own.centre - cv::Point2f(half_width, half_height), own.axes}.matrix();
#pragma omp simd
  for (size_t i = 0; i < points.x.size(); ++i) {
    const float x = place(0, 0) * points.x[i] + place(0, 1) * points.y[i] + place(0, 2);
    const float y = place(1, 0) * points.x[i] + place(1, 1) * points.y[i] + place(1, 2);
    weights[i] *= static_cast<float>((std::abs(x) <= half_width) & (std::abs(y) <= half_height));
  }
}

}  // namespace fovea::localize
