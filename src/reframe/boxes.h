// Small sums on rectangles.
#pragma once

#include <algorithm>

#include <opencv2/core/types.hpp>

namespace fovea::reframe {

// It goes from 0 at `zero` to 1 at `one`, and stays there.
inline float Ramp(float value, float zero, float one) { return std::clamp((value - zero) / (one - zero), 0.0F, 1.0F); }

inline cv::Point2f CentreOf(const cv::Rect2f& box) { return {box.x + box.width / 2, box.y + box.height / 2}; }

inline cv::Rect2f Grown(const cv::Rect2f& box, float beside, float above, float below) {
  return {box.x - beside, box.y - above, box.width + 2 * beside, box.height + above + below};
}

// By this share of its size, on each side.
inline cv::Rect2f Grown(const cv::Rect2f& box, float share) {
  return Grown(box, share * box.width, share * box.height, share * box.height);
}

// The share of the box's area that lies in the window.
inline float ShareIn(const cv::Rect2f& box, const cv::Rect2f& window) {
  const float width = std::min(box.x + box.width, window.x + window.width) - std::max(box.x, window.x);
  const float height = std::min(box.y + box.height, window.y + window.height) - std::max(box.y, window.y);
  return width > 0 && height > 0 ? width * height / box.area() : 0;
}

// How far the box's centre is from the area's along each axis, from 0 to 1 at the area's edge.
inline cv::Point2f OutFromCentre(const cv::Rect2f& box, const cv::Rect2f& area) {
  const cv::Point2f off = CentreOf(box) - CentreOf(area);
  return {2 * std::abs(off.x) / area.width, 2 * std::abs(off.y) / area.height};
}

}  // namespace fovea::reframe
