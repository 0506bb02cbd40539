// Anti-aliased shapes, blended by how much of each pixel they cover. No pixel depends on its neighbours, so a
// picture may be painted in bands.
#pragma once

#include <string>

#include <opencv2/core/mat.hpp>

namespace fovea {

// Places are pixels of the whole picture, of which `plane` holds the rows from `top`. It has one channel or three.
struct Brush {
  cv::Mat& plane;
  int top = 0;
  cv::Vec3b ink;

  // All that lies between the two radii. A negative inner one fills it.
  void Ring(cv::Point2f centre, float inner, float outer) const;

  // All within `reach` of the segment.
  void Stroke(cv::Point2f from, cv::Point2f to, float reach) const;

  // `middle` is the middle of the text's baseline.
  void Text(cv::Point2d middle, const std::string& text, double digit_height, int thickness) const;
};

}  // namespace fovea
