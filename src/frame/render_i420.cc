#include <optional>

#include <libyuv/rotate.h>
#include <libyuv/scale.h>
#include <opencv2/core.hpp>

#include "fovea/frame/render.h"
#include "src/frame/pixel_ops.h"

namespace fovea {
namespace {

using Planes = std::array<cv::Mat, 3>;

cv::Mat Scaled(const cv::Mat& plane, cv::Size size) {
  cv::Mat result(size, CV_8U);
  libyuv::ScalePlane(plane.data, static_cast<int>(plane.step1()), plane.cols, plane.rows, result.data, size.width,
                     size.width, size.height, libyuv::kFilterBox);
  return result;
}

// As stored, at any subsampling. Nothing if the picture's colours need more than a change of range.
std::optional<Planes> YuvPlanes(const Picture& picture, ColorMatrix matrix) {
  if (picture.color.transfer != Transfer::kSdr) return std::nullopt;
  if (picture.format == PixelFormat::kGray) {
    const cv::Mat1b neutral(1, 1, 128);
    return Planes{picture.planes[0], neutral, neutral};
  }
  if (picture.color.matrix != matrix) return std::nullopt;
  if (picture.format == PixelFormat::kYuyv) return Shrink(picture, picture.size.width + picture.size.height).planes;
  if (picture.format == PixelFormat::kI420) return picture.planes;
  if (picture.format != PixelFormat::kNv12) return std::nullopt;
  Planes planes = {picture.planes[0]};
  cv::split(picture.planes[1], &planes[1]);
  return planes;
}

}  // namespace

cv::Mat Upright(const cv::Mat& plane, const Geometry& geometry, cv::Size size) {
  const cv::Size stored = StoredSize(size, geometry);
  const cv::Mat scaled = plane.size() == stored ? plane : Scaled(plane, stored);
  if (geometry.quarter_turns == 0 && !geometry.mirrored && scaled.data != plane.data) return scaled;
  cv::Mat result(size, CV_8U);
  libyuv::RotatePlane(scaled.data, static_cast<int>(scaled.step1()), result.data, size.width, stored.width,
                      stored.height, static_cast<libyuv::RotationMode>(90 * geometry.quarter_turns));
  if (geometry.mirrored) cv::flip(result, result, 1);
  return result;
}

Picture RenderI420(const Picture& picture, cv::Size size, ColorMatrix matrix) {
  Picture result = {.format = PixelFormat::kI420,
                    .size = size,
                    .color = {.matrix = matrix, .range = ColorRange::kLimited},
                    .geometry = {.source_size = size}};
  const std::vector<PlaneShape> shapes = PlaneShapes(result.format, size);
  auto& [y, u, v] = result.planes;
  if (const std::optional<Planes> planes = YuvPlanes(picture, matrix)) {
    for (size_t i = 0; i < shapes.size(); ++i)
      result.planes[i] = Upright((*planes)[i], picture.geometry, shapes[i].size);
    if (picture.color.range == ColorRange::kFull) {
      y.convertTo(y, CV_8U, 219.0 / 255, 16);
      for (cv::Mat* chroma : {&u, &v}) chroma->convertTo(*chroma, CV_8U, 224.0 / 255, 128 * (1 - 224.0 / 255));
    }
    return result;
  }
  cv::Mat yuv;
  cv::transform(Render(picture, size), yuv, BgrToYuv(result.color));
  cv::split(yuv, result.planes.data());
  for (cv::Mat* chroma : {&u, &v}) *chroma = Scaled(*chroma, shapes[1].size);
  return result;
}

}  // namespace fovea
