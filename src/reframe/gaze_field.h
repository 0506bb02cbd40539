#pragma once

#include "src/reframe/scene.h"

namespace fovea::reframe {

// A density that gives the gaze within any rectangle at once.
class GazeField {
 public:
  GazeField() = default;
  GazeField(const Map& density, cv::Size picture);

  float Within(const cv::Rect2f& box) const;
  float On(const SceneFace& face) const;

 private:
  float Before(float x, float y) const;

  cv::Mat1f sums_;  // Empty if there is no gaze.
  cv::Point2f cells_a_pixel_;
};

}  // namespace fovea::reframe
