#pragma once

#include <algorithm>

#include <opencv2/core.hpp>

#include "src/ball/detect/kernels.h"

namespace fovea {

// A plane of zeros with the padding that the kernels need, and a spare row above and below.
cv::Mat1b PaddedPlane(cv::Size size);

// A picture in opponent colours, from SplitOpponents(). Brightness counts half, since lighting changes it more than
// hue.
struct ColourPlanes {
  std::array<cv::Mat1b, 3> planes;

  static ColourPlanes Blank(cv::Size size);
  void Fill(const cv::Mat3b& bgr);  // Of the same size.

  cv::Size size() const { return planes[0].size(); }
  ColourRows Rows(int y) const {
    const size_t start = y * planes[0].step[0];
    return {planes[0].data + start, planes[1].data + start, planes[2].data + start};
  }
  cv::Vec3f At(cv::Point p) const {
    const size_t at = p.y * planes[0].step[0] + p.x;
    return cv::Vec3f(planes[0].data[at], planes[1].data[at], planes[2].data[at]);
  }
  cv::Vec3f Interpolated(cv::Point2f p) const;  // Clamped to the border.
};

// Red, green and blue, from 0 to 255.
cv::Vec3f OpponentsToRgb(cv::Vec3f colour);

}  // namespace fovea
