#pragma once

#include <absl/status/statusor.h>

#include "fovea/frame/picture.h"
#include "src/media/libav/libav.h"

namespace fovea {

// In the machine's byte order, of any depth and subsampling, with rows that run downwards.
bool IsPlanarYuv(const AVFrame& frame);

// A plane of bytes at another subsampling, or itself.
cv::Mat PlaneAtSize(const cv::Mat& plane, cv::Size size);

// Changes the pixels in place. Gives their opacity, or nothing if all are opaque.
cv::Mat1b LayOverGrey(cv::Mat4b bgra);

// Brings decoded frames of any pixel format into one of Picture's, sharing the planes that need no change.
// Transparent pixels are laid over mid grey.
class PixelConverter {
 public:
  // Of the geometry it sets the size alone.
  absl::StatusOr<Picture> Convert(Owned<AVFrame> frame);

 private:
  absl::StatusOr<Owned<AVFrame>> Reformat(const AVFrame& frame, AVPixelFormat format);

  Owned<SwsContext> scaler_;
};

}  // namespace fovea
