#pragma once

#include "fovea/frame/picture.h"

namespace fovea {

// A shrunk picture of this many bytes still fits a message of the server's default size.
inline constexpr int64_t kMaxShrunkBytes = int64_t{192} << 20;

// Halves the picture for as long as its longer side stays at `long_side` or more, or it takes over kMaxShrunkBytes.
// The halvings form one pyramid, so shrinking in two stages gives the same bytes as shrinking in one: it does not
// matter whether client or server does it. YUYV comes back as I420.
Picture Shrink(Picture picture, int long_side);

// The picture as a viewer sees it, stretched to `size`: upright, tone-mapped if it is HDR, in full-range BGR.
// It shrinks before it converts. The result never shares memory with the picture.
cv::Mat3b Render(const Picture& picture, cv::Size size);

// The same in full-range gray. SDR pictures that are YUV give their luma, and their colour is never read.
cv::Mat1b RenderGray(const Picture& picture, cv::Size size);

// The same as I420 in limited range, for an encoder. SDR pictures that are YUV in this matrix never pass through BGR.
Picture RenderI420(const Picture& picture, cv::Size size, ColorMatrix matrix);

// Takes a column of B, G, R and 1 to Y, U and V.
cv::Matx34f BgrToYuv(ColorSpace color);

}  // namespace fovea
