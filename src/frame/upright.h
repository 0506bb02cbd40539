#pragma once

#include "fovea/frame/picture.h"

namespace fovea {

// One plane of bytes, turned and mirrored, and stretched to `size`. Never shares memory with `plane`.
cv::Mat Upright(const cv::Mat& plane, const Geometry& geometry, cv::Size size);

}  // namespace fovea
