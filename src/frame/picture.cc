#include "fovea/frame/picture.h"

#include <algorithm>

namespace fovea {

ColorSpace ColorSpace::Untagged(PixelFormat format, cv::Size source_size) {
  const bool yuv = format == PixelFormat::kI420 || format == PixelFormat::kNv12 || format == PixelFormat::kYuyv;
  const auto [short_side, long_side] = std::minmax(source_size.width, source_size.height);
  return {.matrix = long_side >= 1280 || short_side > 576 ? ColorMatrix::kBt709 : ColorMatrix::kBt601,
          .range = yuv ? ColorRange::kLimited : ColorRange::kFull};
}

cv::Size Geometry::DisplaySize() const {
  const cv::Size stretched(std::max(1, cvRound(source_size.width * pixel_aspect)), source_size.height);
  return quarter_turns % 2 == 0 ? stretched : cv::Size(stretched.height, stretched.width);
}

Picture Picture::FromMat(const cv::Mat& pixels) {
  const PixelFormat color_format = pixels.channels() == 4 ? PixelFormat::kBgra : PixelFormat::kBgr;
  return {.format = pixels.channels() == 1 ? PixelFormat::kGray : color_format,
          .size = pixels.size(),
          .planes = {pixels},
          .geometry = {.source_size = pixels.size()}};
}

int64_t Picture::ByteSize() const {
  auto bytes = static_cast<int64_t>(opacity.total());
  for (const cv::Mat& plane : planes) bytes += static_cast<int64_t>(plane.total() * plane.elemSize());
  return bytes;
}

std::vector<PlaneShape> PlaneShapes(PixelFormat format, cv::Size size) {
  const cv::Size half((size.width + 1) / 2, (size.height + 1) / 2);
  switch (format) {
    case PixelFormat::kI420:
      return {{size, 1}, {half, 1}, {half, 1}};
    case PixelFormat::kNv12:
      return {{size, 1}, {half, 2}};
    case PixelFormat::kYuyv:
      return {{{half.width, size.height}, 4}};
    case PixelFormat::kBgr:
    case PixelFormat::kRgb:
      return {{size, 3}};
    case PixelFormat::kBgra:
      return {{size, 4}};
    case PixelFormat::kGray:
      break;
  }
  return {{size, 1}};
}

}  // namespace fovea
