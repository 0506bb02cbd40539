#pragma once

#include <algorithm>

#include <opencv2/core.hpp>

#include "src/ball/detect/kernels.h"

namespace fovea {

// A plane of zeros with the slack that the kernels need, and spare rows above and below.
cv::Mat1b PlaneWithSlack(cv::Size size);

// A picture as SplitOpponents() gives it. Brightness counts half, since light and shade change it more than hue.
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
  cv::Vec3f Interpolated(cv::Point2f p) const;  // Outside, that of the nearest border.
};

// Red, green and blue, from 0 to 255.
cv::Vec3f OpponentsToRgb(cv::Vec3f colour);

}  // namespace fovea
