#pragma once

#include <optional>

#include "fovea/trajectory/look.h"
#include "src/ball/detect/colour_planes.h"
#include "src/ball/detect/oval.h"

namespace fovea {

// A ball's look, from all its views so far. The sharp ones count most: blur mixes colours and draws dots into stripes.
class LookMeter {
 public:
  void Add(const ColourPlanes& picture, const Oval& ball);
  std::optional<BallLook> look() const;

 private:
  // Weighted sums.
  float views_ = 0;
  cv::Vec3f overall_;
  float marked_ = 0;  // The rest cover the views that showed marks.
  cv::Vec3f ground_;
  cv::Vec3f marks_;
  float share_ = 0;
  float striped_ = 0;
};

}  // namespace fovea
