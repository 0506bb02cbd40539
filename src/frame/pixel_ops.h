// The steps on pixels that rendering is made of.
#pragma once

#include "fovea/frame/picture.h"

namespace fovea {

// The size that a picture has before it is turned, if it is to have `size` afterwards.
inline cv::Size StoredSize(cv::Size size, const Geometry& geometry) {
  return geometry.quarter_turns % 2 == 0 ? size : cv::Size(size.height, size.width);
}

// One plane of bytes, turned and mirrored, and stretched to `size`. Never shares memory with `plane`.
cv::Mat Upright(const cv::Mat& plane, const Geometry& geometry, cv::Size size);

// sRGB to 8-bit Lab under D65. It rounds where cv::cvtColor does, without the 80 ms that OpenCV's tables take to build.
void BgrToLab(const uint8_t* bgr, int pixels, uint8_t* lab);

// Turns HLG or PQ with the primaries of BT.2020 into SDR with those of BT.709, in place. The curve is fixed, so the
// result does not flicker: light up to half of the reference white (203 cd/m2, BT.2408) is kept and the rest rolls off.
void ToneMap(Transfer transfer, cv::Mat3b& bgr);

}  // namespace fovea
