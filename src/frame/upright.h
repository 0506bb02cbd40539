#pragma once

#include "fovea/frame/picture.h"

namespace fovea {

// The size that a picture has before it is turned, if it is to have `size` afterwards.
inline cv::Size StoredSize(cv::Size size, const Geometry& geometry) {
  return geometry.quarter_turns % 2 == 0 ? size : cv::Size(size.height, size.width);
}

// One plane of bytes, turned and mirrored, and stretched to `size`. Never shares memory with `plane`.
cv::Mat Upright(const cv::Mat& plane, const Geometry& geometry, cv::Size size);

}  // namespace fovea
