#pragma once

#include <opencv2/core.hpp>

#include "client/head/head_options.h"

namespace fovea {

// A camera's pan and tilt in degrees, with right and up positive.
using Pose = cv::Vec2d;

// The simulated camera's projection. A direction has x to the right, y down and z ahead. The tilt joint rides on the
// pan joint, and both axes pass through the lens.
class Lens {
 public:
  explicit Lens(const HeadOptions& options);

  double focal_pixels() const { return device_.view.width / 2.0 / half_tangent_; }

  cv::Vec3d DirectionOf(cv::Point2d pixel, Pose pose) const;

  // The pixel may lie outside the view.
  cv::Point2d PixelOf(cv::Vec3d direction, Pose pose) const;

  // Turns a direction as seen at pose zero into the one seen at `pose`.
  static cv::Matx33d Rotation(Pose pose);

 private:
  Device device_;
  double half_tangent_;
  double distortion_;
  cv::Matx22d roll_;
};

}  // namespace fovea
