#include "fovea/frame/render.h"

#include <algorithm>

#include <libyuv/convert.h>
#include <libyuv/scale.h>
#include <libyuv/scale_uv.h>
#include <opencv2/imgproc.hpp>

#include "src/frame/pixel_ops.h"
#include "src/frame/tiled_image.h"

namespace fovea {
namespace {

int Stride(const cv::Mat& plane) { return static_cast<int>(plane.step[0]); }

// Bilinear, so meant for factors up to two.
cv::Mat Resized(const cv::Mat& plane, cv::Size size) {
  if (plane.size() == size) return plane;
  cv::Mat result(size, plane.type());
  const bool exact_half = plane.size() == size * 2;
  if (exact_half && plane.channels() == 1) {
    libyuv::ScalePlane(plane.data, Stride(plane), plane.cols, plane.rows, result.data, Stride(result), size.width,
                       size.height, libyuv::kFilterBox);
  } else if (exact_half && plane.channels() == 2) {
    libyuv::UVScale(plane.data, Stride(plane), plane.cols, plane.rows, result.data, Stride(result), size.width,
                    size.height, libyuv::kFilterBox);
  } else {
    cv::resize(plane, result, size, 0, 0, cv::INTER_LINEAR);
  }
  return result;
}

Picture UnpackYuyv(const Picture& packed) {
  Picture planar{.format = PixelFormat::kI420, .size = packed.size, .color = packed.color, .geometry = packed.geometry};
  auto plane = planar.planes.begin();
  for (const PlaneShape& shape : PlaneShapes(planar.format, planar.size)) plane++->create(shape.size, CV_8U);
  auto& [y, u, v] = planar.planes;
  libyuv::YUY2ToI420(packed.planes[0].data, Stride(packed.planes[0]), y.data, Stride(y), u.data, Stride(u), v.data,
                     Stride(v), y.cols, y.rows);
  return planar;
}

// Takes a column of Y, U, V and 1 to B, G and R.
cv::Matx34f YuvToBgr(ColorSpace color) {
  constexpr std::array<std::array<float, 2>, 3> kRedAndBlueShares = {
      {{.299F, .114F}, {.2126F, .0722F}, {.2627F, .0593F}}};
  const auto [red, blue] = kRedAndBlueShares.at(static_cast<size_t>(color.matrix));
  const bool limited = color.range == ColorRange::kLimited;
  const float luma = limited ? 255.F / 219 : 1;
  const float chroma = limited ? 255.F / 224 : 1;
  const float u_to_blue = 2 * (1 - blue) * chroma;
  const float v_to_red = 2 * (1 - red) * chroma;
  const float u_to_green = -u_to_blue * blue / (1 - red - blue);
  const float v_to_green = -v_to_red * red / (1 - red - blue);
  const float black = limited ? -16 * luma : 0;
  return {luma, u_to_blue,  0,          black - 128 * u_to_blue,                  //
          luma, u_to_green, v_to_green, black - 128 * (u_to_green + v_to_green),  //
          luma, 0,          v_to_red,   black - 128 * v_to_red};
}

cv::Mat ToBgr(const Picture& picture, cv::Size size) {
  std::vector<cv::Mat> planes;
  for (const cv::Mat& plane : picture.planes) {
    if (!plane.empty()) planes.push_back(Resized(plane, size));
  }
  cv::Mat bgr;
  switch (picture.format) {
    case PixelFormat::kBgr:
      return size == picture.size ? planes[0].clone() : planes[0];
    case PixelFormat::kRgb:
      cv::cvtColor(planes[0], bgr, cv::COLOR_RGB2BGR);
      break;
    case PixelFormat::kBgra:
      cv::cvtColor(planes[0], bgr, cv::COLOR_BGRA2BGR);
      break;
    case PixelFormat::kGray:
      cv::cvtColor(planes[0], bgr, cv::COLOR_GRAY2BGR);
      if (picture.color.range == ColorRange::kLimited) bgr.convertTo(bgr, CV_8U, 255.0 / 219, -16 * 255.0 / 219);
      break;
    default:
      cv::Mat yuv;
      cv::merge(planes, yuv);
      cv::transform(yuv, bgr, YuvToBgr(picture.color));
  }
  return bgr;
}

// May change the pixels of `stored`.
cv::Mat AsDisplayed(cv::Mat stored, const Geometry& geometry) {
  if (geometry.quarter_turns != 0) {
    constexpr std::array kRotations = {cv::ROTATE_90_CLOCKWISE, cv::ROTATE_180, cv::ROTATE_90_COUNTERCLOCKWISE};
    cv::Mat turned;
    cv::rotate(stored, turned, kRotations.at(geometry.quarter_turns - 1));
    stored = turned;
  }
  if (geometry.mirrored) cv::flip(stored, stored, 1);
  return stored;
}

Picture Halved(Picture picture) {
  picture.size = {(picture.size.width + 1) / 2, (picture.size.height + 1) / 2};
  auto plane = picture.planes.begin();
  for (const PlaneShape& shape : PlaneShapes(picture.format, picture.size)) {
    *plane = plane->size() == shape.size ? plane->clone() : Resized(*plane, shape.size);
    ++plane;
  }
  picture.owner.reset();
  picture.deep_gray.release();
  picture.opacity.release();
  return picture;
}

Picture HalvedDownTo(Picture picture, int long_side) {
  if (picture.format == PixelFormat::kYuyv) picture = UnpackYuyv(picture);
  while (std::max(picture.size.width, picture.size.height) / 2 >= std::max(long_side, 1)) {
    picture = Halved(std::move(picture));
  }
  return picture;
}

}  // namespace

cv::Matx34f BgrToYuv(ColorSpace color) {
  cv::Matx44f to_bgr = cv::Matx44f::eye();
  std::ranges::copy(YuvToBgr(color).val, to_bgr.val);
  return to_bgr.inv().get_minor<3, 4>(0, 0);
}

Picture Shrink(Picture picture, int long_side) {
  picture = HalvedDownTo(std::move(picture), long_side);
  while (picture.ByteSize() > kMaxShrunkBytes) picture = Halved(std::move(picture));
  return picture;
}

cv::Mat3b Render(const Picture& picture, cv::Size size) {
  if (const std::optional<TiledImage> tiles = TiledImage::Of(picture, size)) return tiles->Whole();
  cv::Mat3b bgr = ToBgr(HalvedDownTo(picture, std::max(size.width, size.height)), StoredSize(size, picture.geometry));
  if (picture.color.transfer != Transfer::kSdr) ToneMap(picture.color.transfer, bgr);
  return AsDisplayed(bgr, picture.geometry);
}

cv::Mat1b RenderGray(const Picture& picture, cv::Size size) {
  const Picture shrunk = HalvedDownTo(picture, std::max(size.width, size.height));
  cv::Mat1b gray;
  if (shrunk.planes[0].channels() > 1 || shrunk.color.transfer != Transfer::kSdr) {
    cv::cvtColor(Render(shrunk, size), gray, cv::COLOR_BGR2GRAY);
    return gray;
  }
  const cv::Matx34f levels = YuvToBgr(shrunk.color);
  const double black = shrunk.color.range == ColorRange::kLimited ? -16 * levels(0, 0) : 0;
  Resized(shrunk.planes[0], StoredSize(size, shrunk.geometry)).convertTo(gray, CV_8U, levels(0, 0), black);
  return AsDisplayed(gray, shrunk.geometry);
}

}  // namespace fovea
