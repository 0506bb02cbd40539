#include "src/media/still/canvas.h"

#include <libyuv/convert.h>
#include <opencv2/core.hpp>

#include "src/base/checkpoint.h"
#include "src/media/still/decoder.h"

namespace fovea {
namespace {

constexpr int kCanvasBandRows = 16;
constexpr int64_t kMaxFullColorPixels = 16'000'000;

int TypeOfColors(int type, Alpha alpha) { return CV_MAKETYPE(type, CV_MAT_CN(type) - (alpha == Alpha::kNone ? 0 : 1)); }

void BlendWithGrey(cv::Mat& shown, const cv::Mat1b& alpha) {
  constexpr int kGrey = 128;
  const int channels = shown.channels();
  for (int y = 0; y < shown.rows; ++y) {
    uint8_t* pixel = shown.ptr(y);
    for (const uint8_t* opacity = alpha[y]; opacity < alpha[y] + alpha.cols; ++opacity, pixel += channels) {
      if (*opacity == 255) continue;
      for (int c = 0; c < channels; ++c) pixel[c] = (pixel[c] * *opacity + kGrey * (255 - *opacity) + 127) / 255;
    }
  }
}

}  // namespace

Canvas::Canvas(cv::Size size, int type, Alpha alpha, const ColorProfile& profile)
    : alpha_(alpha), converter_(profile, TypeOfColors(type, alpha)) {
  const bool gray = CV_MAT_CN(TypeOfColors(type, alpha)) == 1;
  const PixelFormat in_color = PixelCount(size) > kMaxFullColorPixels ? PixelFormat::kI420 : PixelFormat::kBgr;
  picture_ = {.format = gray ? PixelFormat::kGray : in_color, .size = size, .geometry = {.source_size = size}};
  auto* plane = picture_.planes.begin();
  for (const PlaneShape& shape : PlaneShapes(picture_.format, size))
    plane++->create(shape.size, CV_8UC(shape.channels));
  if (picture_.format == PixelFormat::kI420) band_.create(kCanvasBandRows, size.width, CV_8UC3);
  if (type == CV_16UC1) picture_.deep_gray.create(size);
}

int64_t Canvas::Bytes(cv::Size size, bool alpha) {
  const int64_t pixels = PixelCount(size);
  return (pixels > kMaxFullColorPixels ? pixels * 3 / 2 : pixels * 3) + (alpha ? pixels : 0) +
         int64_t{32} * kCanvasBandRows * size.width;
}

void Canvas::Add(const cv::Mat& rows) {
  for (int y = 0; y < rows.rows;) {
    const int count = std::min(rows.rows - y, kCanvasBandRows - next_row_ % kCanvasBandRows);
    Checkpoint();
    AddFew(rows.rowRange(y, y + count));
    y += count;
  }
}

void Canvas::AddFew(const cv::Mat& rows) {
  const cv::Range place(next_row_, next_row_ + rows.rows);
  const int top = next_row_ / kCanvasBandRows * kCanvasBandRows;
  next_row_ = place.end;
  if (!picture_.deep_gray.empty()) rows.copyTo(picture_.deep_gray.rowRange(place));
  cv::Mat shown = band_.empty() ? picture_.planes[0].rowRange(place) : band_.rowRange(place - top);
  Show(rows, place, shown);
  if (band_.empty() || (next_row_ % kCanvasBandRows != 0 && next_row_ < picture_.size.height)) return;
  auto& [y, u, v] = picture_.planes;
  libyuv::RGB24ToJ420(band_.data, 3 * band_.cols, y.ptr(top), y.cols, u.ptr(top / 2), u.cols, v.ptr(top / 2), v.cols,
                      y.cols, next_row_ - top);
}

void Canvas::Show(const cv::Mat& rows, cv::Range place, cv::Mat& shown) {
  if (alpha_ == Alpha::kNone) return converter_.Convert(rows, shown);
  std::vector<cv::Mat> channels;
  cv::split(rows, channels);
  cv::Mat opacity = channels.back(), colors;
  channels.pop_back();
  const double opaque = rows.depth() == CV_8U ? 255 : 65535;
  if (alpha_ == Alpha::kPremultiplied) {
    for (cv::Mat& channel : channels) cv::divide(channel, opacity, channel, opaque);
  }
  cv::merge(channels, colors);
  converter_.Convert(colors, shown);
  opacity.convertTo(opacity, CV_8U, 255 / opaque);
  if (cv::countNonZero(opacity != 255) == 0) return;
  BlendWithGrey(shown, opacity);
  if (picture_.opacity.empty()) picture_.opacity = cv::Mat1b(picture_.size, 255);
  opacity.copyTo(picture_.opacity.rowRange(place));
}

}  // namespace fovea
