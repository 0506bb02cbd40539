#pragma once

#include <opencv2/core/mat.hpp>

namespace fovea {

// Stretches a part of a plane of 8 or 16 bits over `target`, which has the same type. Unlike in libswscale, the part
// may lie between samples and change from call to call at no cost. What is outside it does not bleed in. The results
// are from 0 to `highest`.
void ResampleLanczos(const cv::Mat& plane, const cv::Rect2d& part, float highest, cv::Mat target);

}  // namespace fovea
