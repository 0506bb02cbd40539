#pragma once

#include <cstdint>

namespace fovea {

// sRGB to 8-bit Lab under D65. It rounds where cv::cvtColor does, without the 80 ms that OpenCV's tables take to build.
void BgrToLab(const uint8_t* bgr, int pixels, uint8_t* lab);

}  // namespace fovea
