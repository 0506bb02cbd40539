#include "src/media/libav/convert.h"

#include <algorithm>
#include <optional>
#include <span>

#include <libyuv/planar_functions.h>
#include <libyuv/scale.h>
#include <opencv2/core.hpp>

#include "fovea/base/status.h"

extern "C" {
#include <libavutil/pixdesc.h>
}

namespace fovea {
namespace {

constexpr int kMidGrey = 128;

AVPixelFormat FormatOf(const AVFrame& frame) { return static_cast<AVPixelFormat>(frame.format); }
const AVPixFmtDescriptor& Layout(const AVFrame& frame) { return *av_pix_fmt_desc_get(FormatOf(frame)); }
int Stride(const cv::Mat& plane) { return static_cast<int>(plane.step[0]); }

std::optional<PixelFormat> SameLayout(AVPixelFormat format) {
  switch (format) {
    case AV_PIX_FMT_YUV420P:
    case AV_PIX_FMT_YUVJ420P:
      return PixelFormat::kI420;
    case AV_PIX_FMT_NV12:
      return PixelFormat::kNv12;
    case AV_PIX_FMT_YUYV422:
      return PixelFormat::kYuyv;
    case AV_PIX_FMT_BGR24:
      return PixelFormat::kBgr;
    case AV_PIX_FMT_RGB24:
      return PixelFormat::kRgb;
    case AV_PIX_FMT_BGR0:
      return PixelFormat::kBgra;
    case AV_PIX_FMT_GRAY8:
      return PixelFormat::kGray;
    default:
      return std::nullopt;
  }
}

// A matrix can view neither rows that run upwards nor a row of YUYV that stops within a pair.
bool CanView(const AVFrame& frame, PixelFormat format) {
  const int* stride = frame.linesize;
  return std::ranges::all_of(PlaneShapes(format, {frame.width, frame.height}),
                             [&](const PlaneShape& shape) { return *stride++ >= shape.size.width * shape.channels; });
}

bool IsFullRange(const AVFrame& frame, PixelFormat format) {
  if (frame.color_range != AVCOL_RANGE_UNSPECIFIED) return frame.color_range == AVCOL_RANGE_JPEG;
  return std::string_view(Layout(frame).name).starts_with("yuvj") ||
         ColorSpace::Untagged(format, {}).range == ColorRange::kFull;
}

ColorSpace ColorOf(const AVFrame& frame, PixelFormat format) {
  ColorSpace color = ColorSpace::Untagged(format, {frame.width, frame.height});
  color.range = IsFullRange(frame, format) ? ColorRange::kFull : ColorRange::kLimited;
  if (frame.color_trc == AVCOL_TRC_ARIB_STD_B67) color.transfer = Transfer::kHlg;
  if (frame.color_trc == AVCOL_TRC_SMPTE2084) color.transfer = Transfer::kPq;
  color.display_p3 = frame.color_primaries == AVCOL_PRI_SMPTE432 && color.transfer == Transfer::kSdr;
  switch (frame.colorspace) {
    case AVCOL_SPC_BT470BG:
    case AVCOL_SPC_SMPTE170M:
    case AVCOL_SPC_FCC:
      color.matrix = ColorMatrix::kBt601;
      break;
    case AVCOL_SPC_BT709:
    case AVCOL_SPC_SMPTE240M:
      color.matrix = ColorMatrix::kBt709;
      break;
    case AVCOL_SPC_BT2020_NCL:
    case AVCOL_SPC_BT2020_CL:
      color.matrix = ColorMatrix::kBt2020;
      break;
    default:
      if (color.transfer != Transfer::kSdr) color.matrix = ColorMatrix::kBt2020;
  }
  return color;
}

Picture WithoutPlanes(const AVFrame& frame, PixelFormat format) {
  const cv::Size size(frame.width, frame.height);
  return {.format = format, .size = size, .color = ColorOf(frame, format), .geometry = {.source_size = size}};
}

Picture View(Owned<AVFrame> frame, PixelFormat format) {
  Picture picture = WithoutPlanes(*frame, format);
  for (size_t i = 0; const PlaneShape& shape : PlaneShapes(format, picture.size)) {
    picture.planes[i] = cv::Mat(shape.size, CV_8UC(shape.channels), frame->data[i], frame->linesize[i]);
    ++i;
  }
  picture.owner = std::move(frame);
  return picture;
}

cv::Mat EightBitPlane(const AVFrame& frame, int index) {
  const AVPixFmtDescriptor& layout = Layout(frame);
  const cv::Size size(AV_CEIL_RSHIFT(frame.width, index == 0 ? 0 : layout.log2_chroma_w),
                      AV_CEIL_RSHIFT(frame.height, index == 0 ? 0 : layout.log2_chroma_h));
  const int depth = layout.comp[index].depth;
  if (depth == 8) return {size, CV_8U, frame.data[index], static_cast<size_t>(frame.linesize[index])};
  cv::Mat plane(size, CV_8U);
  libyuv::Convert16To8Plane(reinterpret_cast<const uint16_t*>(frame.data[index]), frame.linesize[index] / 2, plane.data,
                            Stride(plane), 1 << (24 - depth), size.width, size.height);
  return plane;
}

// Any depth and any subsampling.
Picture FromPlanarYuv(Owned<AVFrame> frame) {
  Picture picture = WithoutPlanes(*frame, PixelFormat::kI420);
  for (int i = 0; const PlaneShape& shape : PlaneShapes(picture.format, picture.size)) {
    picture.planes[i] = PlaneAtSize(EightBitPlane(*frame, i), shape.size);
    ++i;
  }
  if (Layout(*frame).comp[0].depth == 8) picture.owner = std::move(frame);
  return picture;
}

AVPixelFormat NearestViewable(const AVPixFmtDescriptor& layout) {
  if ((layout.flags & (AV_PIX_FMT_FLAG_ALPHA | AV_PIX_FMT_FLAG_PAL)) != 0) return AV_PIX_FMT_BGRA;
  if ((layout.flags & AV_PIX_FMT_FLAG_RGB) != 0) return AV_PIX_FMT_BGR24;
  return layout.nb_components == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_YUV420P;
}

}  // namespace

bool IsPlanarYuv(const AVFrame& frame) {
  const AVPixFmtDescriptor& layout = Layout(frame);
  return layout.flags == AV_PIX_FMT_FLAG_PLANAR && layout.comp[2].plane == 2 && layout.comp[0].shift == 0 &&
         frame.linesize[0] > 0;
}

cv::Mat PlaneAtSize(const cv::Mat& plane, cv::Size size) {
  if (plane.size() == size) return plane;
  cv::Mat result(size, CV_8U);
  libyuv::ScalePlane(plane.data, Stride(plane), plane.cols, plane.rows, result.data, Stride(result), size.width,
                     size.height, libyuv::kFilterBilinear);
  return result;
}

cv::Mat1b LayOverGrey(cv::Mat4b bgra) {
  bool opaque = true;
  for (int y = 0; y < bgra.rows; ++y) {
    for (cv::Vec4b& pixel : std::span(bgra[y], bgra.cols)) {
      const int alpha = pixel[3];
      if (alpha == 255) continue;
      opaque = false;
      for (int c = 0; c < 3; ++c) pixel[c] = (pixel[c] * alpha + kMidGrey * (255 - alpha) + 127) / 255;
    }
  }
  cv::Mat1b opacity;
  if (!opaque) cv::extractChannel(bgra, opacity, 3);
  return opacity;
}

absl::StatusOr<Picture> PixelConverter::Convert(Owned<AVFrame> frame) {
  if (const auto format = SameLayout(FormatOf(*frame)); format && CanView(*frame, *format)) {
    return View(std::move(frame), *format);
  }
  if (IsPlanarYuv(*frame)) return FromPlanarYuv(std::move(frame));

  const AVPixelFormat format = NearestViewable(Layout(*frame));
  cv::Mat1w deep_gray;
  if (FormatOf(*frame) == AV_PIX_FMT_GRAY16BE || FormatOf(*frame) == AV_PIX_FMT_GRAY16LE) {
    FOVEA_ASSIGN_OR_RETURN(const Owned<AVFrame> native, Reformat(*frame, AV_PIX_FMT_GRAY16));
    cv::Mat(native->height, native->width, CV_16U, native->data[0], native->linesize[0]).copyTo(deep_gray);
  }
  FOVEA_ASSIGN_OR_RETURN(frame, Reformat(*frame, format));
  Picture picture = View(std::move(frame), SameLayout(format).value_or(PixelFormat::kBgra));
  if (format == AV_PIX_FMT_BGRA) picture.opacity = LayOverGrey(picture.planes[0]);
  picture.deep_gray = deep_gray;
  return picture;
}

absl::StatusOr<Owned<AVFrame>> PixelConverter::Reformat(const AVFrame& frame, AVPixelFormat format) {
  scaler_.reset(sws_getCachedContext(scaler_.release(), frame.width, frame.height, FormatOf(frame), frame.width,
                                     frame.height, format, SWS_BILINEAR | SWS_FULL_CHR_H_INT | SWS_ACCURATE_RND,
                                     nullptr, nullptr, nullptr));
  if (!scaler_) return InvalidArgument("the pixel format {} is not supported", Layout(frame).name);

  // Matrix and range matter on the way from YUV to RGB. From YUV to YUV they stay as they are.
  constexpr std::array kMatrices = {SWS_CS_ITU601, SWS_CS_ITU709, SWS_CS_BT2020};
  const ColorSpace color = ColorOf(frame, Layout(frame).nb_components < 3 ? PixelFormat::kGray : PixelFormat::kI420);
  const int* matrix = sws_getCoefficients(kMatrices.at(static_cast<size_t>(color.matrix)));
  const int full = color.range == ColorRange::kFull ? 1 : 0;
  constexpr int kUnchanged = 1 << 16;
  sws_setColorspaceDetails(scaler_.get(), matrix, full, matrix, full, 0, kUnchanged, kUnchanged);

  Owned<AVFrame> result = NewFrame();
  av_frame_copy_props(result.get(), &frame);
  result->format = format;
  result->width = frame.width;
  result->height = frame.height;
  FOVEA_RETURN_IF_ERROR(LibavStatus(sws_scale_frame(scaler_.get(), result.get(), &frame), "convert the pixels"));
  return result;
}

}  // namespace fovea
