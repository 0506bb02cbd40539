#include "src/frame/tiled_image.h"

#include <libyuv/convert_argb.h>
#include <opencv2/imgproc.hpp>

#include "fovea/frame/render.h"
#include "src/base/parallel.h"
#include "src/frame/pixel_ops.h"

namespace fovea {
namespace {

void ConvertYuvPart(const std::array<cv::Mat, 3>& planes, const libyuv::YuvConstants& matrix, cv::Rect part,
                    cv::Mat3b& result) {
  const auto& [y, u, v] = planes;
  libyuv::I420ToRGB24MatrixFilter(y.ptr(part.y, part.x), static_cast<int>(y.step1()), u.ptr(part.y / 2, part.x / 2),
                                  static_cast<int>(u.step1()), v.ptr(part.y / 2, part.x / 2),
                                  static_cast<int>(v.step1()), result.data, static_cast<int>(result.step1()), &matrix,
                                  part.width, part.height, libyuv::kFilterBilinear);
}

cv::Mat3b RgbRowsOfOnePlane(Picture picture, cv::Range rows) {
  Geometry& geometry = picture.geometry;
  const int height = geometry.DisplaySize().height;
  const cv::Range stored = geometry.quarter_turns < 2 ? rows : cv::Range(height - rows.end, height - rows.start);
  cv::Mat& plane = picture.planes[0];
  plane = geometry.quarter_turns % 2 == 0 ? plane.rowRange(stored) : plane.colRange(stored);
  picture.size = geometry.source_size = plane.size();
  cv::Mat3b rgb;
  cv::cvtColor(Render(picture, geometry.DisplaySize()), rgb, cv::COLOR_BGR2RGB);
  return rgb;
}

}  // namespace

std::optional<TiledImage> TiledImage::Of(const Picture& picture, cv::Size size) {
  return picture.size == StoredSize(size, picture.geometry) ? Scaled(picture, size) : std::nullopt;
}

std::optional<TiledImage> TiledImage::Scaled(const Picture& picture, cv::Size size) {
  if (picture.format != PixelFormat::kI420 || picture.color != ColorSpace()) return std::nullopt;
  const Geometry& geometry = picture.geometry;
  TiledImage tiles;
  Picture& upright = tiles.upright_ = picture;
  upright.size = size;
  upright.geometry = {.source_size = size};
  if (geometry.quarter_turns != 0 || geometry.mirrored || picture.size != size) {
    const std::vector<PlaneShape> shapes = PlaneShapes(picture.format, size);
    ParallelFor(static_cast<int>(shapes.size()),
                [&](int i) { upright.planes[i] = Upright(picture.planes[i], geometry, shapes[i].size); });
  }
  return tiles;
}

cv::Mat3b TiledImage::Whole() const {
  constexpr int kBandRows = 512;
  cv::Mat3b bgr(size()), seam(4, bgr.cols);
  const auto band = [&](int top, int rows) { return cv::Rect(0, top, bgr.cols, std::min(rows, bgr.rows - top)); };
  ParallelFor(cv::divUp(bgr.rows, kBandRows), [&](int i) {
    const cv::Rect part = band(i * kBandRows, kBandRows);
    Convert(part, bgr(part));
  });
  // The two rows where bands meet take their colour from both.
  for (int y = kBandRows; y < bgr.rows; y += kBandRows) {
    Convert(band(y - 2, seam.rows), seam);
    seam.rowRange(1, 3).copyTo(bgr.rowRange(y - 1, y + 1));
  }
  return bgr;
}

cv::Mat3b TiledImage::Quartered() const {
  Picture cut = upright_;
  cut.size = size() / 4 * 4;
  for (size_t i = 0; i < cut.planes.size(); ++i) cut.planes[i] = cut.planes[i]({{}, cut.size / (i == 0 ? 1 : 2)});
  return Render(Shrink(cut, std::max(cut.size.width, cut.size.height) / 4), size() / 4);
}

void TiledImage::Convert(cv::Rect part, cv::Mat3b bgr) const {
  ConvertYuvPart(upright_.planes, libyuv::kYuvJPEGConstants, part, bgr);
}

cv::Mat3b TiledImage::RgbRows(cv::Range rows) const {
  const int top = std::max(0, rows.start - 1) / 2 * 2, bottom = std::min(size().height, rows.end / 2 * 2 + 2);
  cv::Mat3b rgb(bottom - top, size().width);
  const auto& [y, u, v] = upright_.planes;
  // With U and V in each other's place, red and blue change places too.
  ConvertYuvPart({y, v, u}, libyuv::kYvuJPEGConstants, {{0, top}, rgb.size()}, rgb);
  return rgb.rowRange(rows - top);
}

std::function<cv::Mat3b(cv::Range)> RenderRgbInBands(const Picture& picture) {
  const cv::Size size = picture.geometry.DisplaySize();
  if (const std::optional<TiledImage> tiles = TiledImage::Of(picture, size))
    return std::bind_front(&TiledImage::RgbRows, *tiles);
  if (picture.planes[1].empty() && picture.format != PixelFormat::kYuyv && picture.geometry.pixel_aspect == 1 &&
      picture.size == picture.geometry.source_size) {
    return std::bind_front(RgbRowsOfOnePlane, picture);
  }
  return [whole = Render(picture, size)](cv::Range rows) {
    cv::Mat3b rgb;
    cv::cvtColor(whole.rowRange(rows), rgb, cv::COLOR_BGR2RGB);
    return rgb;
  };
}

}  // namespace fovea
