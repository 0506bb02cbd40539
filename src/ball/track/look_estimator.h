#pragma once

#include <optional>

#include "fovea/trajectory/look.h"
#include "src/ball/detect/colour_planes.h"
#include "src/ball/detect/ellipse.h"

namespace fovea {

// Estimates a ball's appearance from all its views. Sharp ones count most: blur mixes colours and turns dots into
// stripes.
class LookEstimator {
 public:
  void Add(const ColourPlanes& picture, const Ellipse& ball);
  std::optional<BallLook> look() const;

 private:
  // Weighted sums.
  float views_ = 0;
  cv::Vec3f overall_;
  float marked_ = 0;  // This and the following are over the views that showed marks.
  cv::Vec3f ground_;
  cv::Vec3f marks_;
  float share_ = 0;
  float striped_ = 0;
};

}  // namespace fovea
