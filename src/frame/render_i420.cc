#include <optional>

#include <libyuv/convert_argb.h>
#include <libyuv/rotate.h>
#include <libyuv/scale.h>
#include <opencv2/imgproc.hpp>

#include "fovea/base/spare_threads.h"
#include "fovea/frame/bands.h"
#include "fovea/frame/render.h"
#include "src/frame/render_jpeg.h"

namespace fovea {
namespace {

using Planes = std::array<cv::Mat, 3>;

cv::Mat Scaled(const cv::Mat& plane, cv::Size size) {
  cv::Mat result(size, CV_8U);
  libyuv::ScalePlane(plane.data, static_cast<int>(plane.step1()), plane.cols, plane.rows, result.data, size.width,
                     size.width, size.height, libyuv::kFilterBox);
  return result;
}

// Never shares memory with `plane`.
cv::Mat Upright(const cv::Mat& plane, const Geometry& geometry, cv::Size size) {
  const cv::Size stored = geometry.quarter_turns % 2 == 0 ? size : cv::Size(size.height, size.width);
  const cv::Mat scaled = plane.size() == stored ? plane : Scaled(plane, stored);
  cv::Mat result(size, CV_8U);
  libyuv::RotatePlane(scaled.data, static_cast<int>(scaled.step1()), result.data, size.width, stored.width,
                      stored.height, static_cast<libyuv::RotationMode>(90 * geometry.quarter_turns));
  if (geometry.mirrored) cv::flip(result, result, 1);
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

// The first of the rows is even.
void ConvertJpegRows(const Planes& planes, cv::Range rows, uint8_t* bgr,
                     const libyuv::YuvConstants& matrix = libyuv::kYuvJPEGConstants) {
  const auto& [y, u, v] = planes;
  libyuv::I420ToRGB24MatrixFilter(y.ptr(rows.start), static_cast<int>(y.step1()), u.ptr(rows.start / 2),
                                  static_cast<int>(u.step1()), v.ptr(rows.start / 2), static_cast<int>(v.step1()), bgr,
                                  3 * y.cols, &matrix, y.cols, rows.size(), libyuv::kFilterBilinear);
}

// Nothing unless the picture is a photograph that keeps its size.
std::optional<Planes> UprightJpegPlanes(const Picture& picture, cv::Size size) {
  const Geometry& geometry = picture.geometry;
  const cv::Size stored = geometry.quarter_turns % 2 == 0 ? size : cv::Size(size.height, size.width);
  if (picture.format != PixelFormat::kI420 || picture.color != ColorSpace() || picture.size != stored) return {};
  Planes planes = picture.planes;
  if (geometry.quarter_turns != 0 || geometry.mirrored) {
    const std::vector<PlaneShape> shapes = PlaneShapes(picture.format, size);
    ShareWork(static_cast<int>(shapes.size()),
              [&](int i) { planes[i] = Upright(planes[i], geometry, shapes[i].size); });
  }
  return planes;
}

}  // namespace

std::function<cv::Mat3b(cv::Range)> RenderRgbInBands(const Picture& picture) {
  const cv::Size size = picture.geometry.DisplaySize();
  const std::optional<Planes> planes = UprightJpegPlanes(picture, size);
  if (!planes) {
    return [whole = Render(picture, size)](cv::Range rows) {
      cv::Mat3b rgb;
      cv::cvtColor(whole.rowRange(rows), rgb, cv::COLOR_BGR2RGB);
      return rgb;
    };
  }
  // With U and V in each other's place, red and blue change places too.
  return [yvu = Planes{(*planes)[0], (*planes)[2], (*planes)[1]}, size](cv::Range rows) {
    // The outer rows take their colour from beyond the band too.
    const cv::Range wider(std::max(0, rows.start - 1) / 2 * 2, std::min(size.height, rows.end / 2 * 2 + 2));
    cv::Mat3b rgb(wider.size(), size.width);
    ConvertJpegRows(yvu, wider, rgb.data, libyuv::kYvuJPEGConstants);
    return rgb.rowRange(rows - wider.start);
  };
}

std::optional<cv::Mat3b> RenderWholeJpeg(const Picture& picture, cv::Size size) {
  const std::optional<Planes> upright = UprightJpegPlanes(picture, size);
  if (!upright) return std::nullopt;
  const Planes& planes = *upright;
  constexpr int kBandRows = 512;
  cv::Mat3b bgr(size), seam(4, size.width);
  const auto band = [&](int first, int rows) { return cv::Range(first, std::min(first + rows, size.height)); };
  ShareWork(cv::divUp(size.height, kBandRows),
            [&](int i) { ConvertJpegRows(planes, band(i * kBandRows, kBandRows), bgr.ptr(i * kBandRows)); });
  // The two rows where bands meet take their colour from both.
  for (int y = kBandRows; y < size.height; y += kBandRows) {
    ConvertJpegRows(planes, band(y - 2, seam.rows), seam.data);
    seam.rowRange(1, 3).copyTo(bgr.rowRange(y - 1, y + 1));
  }
  return bgr;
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
