#include "src/media/write/frame_fitter.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "fovea/base/status.h"
#include "src/media/libav/convert.h"
#include "src/media/write/frame_composer.h"
#include "src/media/write/picture_encoder.h"

extern "C" {
#include <libavutil/pixdesc.h>
}

namespace fovea {
namespace {

const AVPixFmtDescriptor& PixelLayout(const AVFrame& frame) {
  return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

bool HoldsYuv(const AVFrame& frame) {
  return (PixelLayout(frame).flags & AV_PIX_FMT_FLAG_RGB) == 0 && PixelLayout(frame).nb_components >= 3;
}

// The decoded frame, unless it cannot be cut or is transparent. The picture then has its pixels, laid over grey.
Owned<AVFrame> PlainPixels(OriginalPicture& original) {
  constexpr uint64_t kAwkward =
      AV_PIX_FMT_FLAG_ALPHA | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_BAYER;
  if ((PixelLayout(*original.frame).flags & kAwkward) == 0) return std::move(original.frame);
  const Picture& picture = original.timed.picture;
  const int channels = picture.planes[0].channels();
  const AVPixelFormat format = channels == 1 ? AV_PIX_FMT_GRAY8 : channels == 3 ? AV_PIX_FMT_BGR24 : AV_PIX_FMT_BGR0;
  return WrapPlanes(std::span(picture.planes).first(1), format, picture.owner);
}

// The stored pixels that show a window. Its size does not depend on its place, and its corner is chroma-aligned.
cv::Rect StoredWindow(cv::Rect window, const Geometry& geometry, const AVPixFmtDescriptor& layout) {
  cv::Size whole = geometry.DisplaySize();
  if (geometry.mirrored) window.x = whole.width - window.br().x;
  for (int turn = 0; turn < geometry.quarter_turns; ++turn) {  // Undoes the turn, anticlockwise.
    window = {window.y, whole.width - window.br().x, window.height, window.width};
    whole = {whole.height, whole.width};
  }
  const double squeeze = static_cast<double>(geometry.source_size.width) / whole.width;
  window.width = std::clamp(cvRound(window.width * squeeze), 1, geometry.source_size.width);
  window.x = std::min(cvRound(window.x * squeeze), geometry.source_size.width - window.width);
  window.x -= window.x % (1 << layout.log2_chroma_w);
  window.y -= window.y % (1 << layout.log2_chroma_h);
  return window;
}

const char* ScalerName(ColorMatrix matrix) {
  return std::array{"bt601", "bt709", "bt2020"}.at(static_cast<size_t>(matrix));
}

// The options of the filter `scale` that lead to limited range.
std::string ScalerColors(ColorSpace source, ColorMatrix matrix) {
  return fmt::format("flags=lanczos+accurate_rnd:in_color_matrix={}:in_range={}:out_color_matrix={}:out_range=tv",
                     ScalerName(source.matrix), source.range == ColorRange::kFull ? "pc" : "tv", ScalerName(matrix));
}

// For zscale. `side` is "in", or empty for its output.
std::string ZimgColor(ColorSpace color, const char* side) {
  const bool wide = color.matrix == ColorMatrix::kBt2020 || color.transfer != Transfer::kSdr;
  return fmt::format("m{0}={1}:t{0}={2}:p{0}={3}:r{0}=tv", side,
                     std::array{"170m", "709", "2020_ncl"}.at(static_cast<size_t>(color.matrix)),
                     std::array{"709", "arib-std-b67", "smpte2084"}.at(static_cast<size_t>(color.transfer)),
                     wide ? "2020" : "709");
}

}  // namespace

FrameFitter::FrameFitter(const OriginalPicture& first, cv::Size size, bool tone_map)
    : size_(size), color_(first.timed.picture.color), tone_mapped_(hdr() && tone_map) {
  const AVFrame& frame = *first.frame;
  if (tone_mapped_) color_.transfer = Transfer::kSdr;
  if (tone_mapped_ || !HoldsYuv(frame)) color_.matrix = hdr() ? ColorMatrix::kBt2020 : ColorMatrix::kBt709;
  color_.range = ColorRange::kLimited;
  // Colour tags that the source lacks are filled in, since players would guess it from the size.
  TagColor(color_, *tags_);
  if (tone_mapped_) return;
  if (frame.color_primaries != AVCOL_PRI_UNSPECIFIED && frame.color_primaries != AVCOL_PRI_RESERVED0) {
    tags_->color_primaries = frame.color_primaries;
  }
  if (frame.color_trc != AVCOL_TRC_UNSPECIFIED && frame.color_trc != AVCOL_TRC_RESERVED0)
    tags_->color_trc = frame.color_trc;
  if (HoldsYuv(frame) && frame.colorspace != AVCOL_SPC_UNSPECIFIED && frame.colorspace != AVCOL_SPC_RGB) {
    tags_->colorspace = frame.colorspace;
  }
  const Geometry& geometry = first.timed.picture.geometry;
  if (geometry.quarter_turns == 0 && !geometry.mirrored && frame.chroma_location == AVCHROMA_LOC_TOPLEFT) {
    tags_->chroma_location = frame.chroma_location;  // As HDR often has it.
  }
}

absl::StatusOr<Owned<AVFrame>> FrameFitter::KeptChain::Run(Owned<AVFrame> frame, ColorSpace color, std::string wanted) {
  frame->pts = 0;
  frame->sample_aspect_ratio = {0, 1};  // Else the scaler takes each frame for a change of format.
  MarkProgressive(*frame);
  TagColor(color, *frame);  // As the filters are told. Newer ones refuse a tag that they do not know.
  if (!chain || wanted != filters || !chain->Accepts(*frame)) {
    FOVEA_ASSIGN_OR_RETURN(chain, FilterChain::Open(*frame, wanted));
    filters = std::move(wanted);
  }
  FOVEA_RETURN_IF_ERROR(chain->Push(std::move(frame)));
  frame = chain->Pull();
  if (!frame) return InvalidArgument("cannot convert one of its pictures");
  return frame;
}

std::string FrameFitter::ColorFilters(ColorSpace source, cv::Size stored_size) const {
  const bool same_light = source.transfer == color_.transfer;
  const char* pixels = hdr() ? "yuv420p10" : "yuv420p";
  std::string filters =
      fmt::format("scale={}:{}:{},format={}", stored_size.width, stored_size.height,
                  ScalerColors(source, same_light ? color_.matrix : source.matrix), same_light ? pixels : "yuv420p10");
  if (same_light) return filters;

  // Through linear light, in which 1 is the reference white of 203 cd/m2. The curve is fixed, so it cannot flicker.
  filters += fmt::format(",zscale={}:t=linear:npl=203,format=gbrpf32le", ZimgColor(source, "in"));
  if (!hdr()) {
    filters += fmt::format(",zscale=p={},tonemap=mobius:param=0.5:desat=0:peak={}",
                           color_.matrix == ColorMatrix::kBt2020 ? "2020" : "709",
                           (source.transfer == Transfer::kPq ? 10'000.0 : 1000.0) / 203);
  }
  return filters + fmt::format(",zscale={}:npl=203:dither=ordered,format={}", ZimgColor(color_, ""), pixels);
}

absl::StatusOr<Owned<AVFrame>> FrameFitter::Cut(Owned<AVFrame> frame, const Picture& picture,
                                                const Composition& shown) {
  const cv::Rect stored = StoredWindow(shown.panes.front().source, picture.geometry, PixelLayout(*frame));
  frame->crop_left = stored.x;
  frame->crop_top = stored.y;
  frame->crop_right = frame->width - stored.br().x;
  frame->crop_bottom = frame->height - stored.br().y;
  FOVEA_RETURN_IF_ERROR(LibavStatus(av_frame_apply_cropping(frame.get(), AV_FRAME_CROP_UNALIGNED), "cut the window"));

  const cv::Rect place = shown.PlaceOf(shown.panes.front(), size_);
  const int turns = picture.geometry.quarter_turns;
  std::string filters =
      ColorFilters(picture.color, turns % 2 == 0 ? place.size() : cv::Size(place.height, place.width));
  filters += std::array{"", ",transpose=clock", ",hflip,vflip", ",transpose=cclock"}.at(turns);
  if (picture.geometry.mirrored) filters += ",hflip";
  if (place.size() != size_) filters += fmt::format(",pad={}:{}:{}:{}", size_.width, size_.height, place.x, place.y);
  return to_video_.Run(std::move(frame), picture.color, std::move(filters));
}

// The panes are drawn in the source's colours, so that only what is shown has to be tone-mapped.
absl::StatusOr<Owned<AVFrame>> FrameFitter::Compose(Owned<AVFrame> frame, const Picture& picture,
                                                    const Composition& shown) {
  ColorSpace color = picture.color;
  if (!IsPlanarYuv(*frame)) {
    const AVPixFmtDescriptor& layout = PixelLayout(*frame);
    if (!HoldsYuv(*frame)) color.matrix = color_.matrix;
    color.range = ColorRange::kLimited;
    std::string filters = fmt::format("scale={},format=yuv{}p{}", ScalerColors(picture.color, color.matrix),
                                      layout.log2_chroma_h > 0   ? 420
                                      : layout.log2_chroma_w > 0 ? 422
                                                                 : 444,
                                      layout.comp[0].depth > 8 ? "10" : "");
    FOVEA_ASSIGN_OR_RETURN(frame, to_planar_.Run(std::move(frame), picture.color, std::move(filters)));
  }
  TagColor(color, *frame);
  return to_video_.Run(ComposeFrame(*frame, picture.geometry, shown, size_, tags_->chroma_location), color,
                       ColorFilters(color, size_));
}

absl::StatusOr<Owned<AVFrame>> FrameFitter::Fit(OriginalPicture original, const Composition& shown) {
  const Picture& picture = original.timed.picture;
  FOVEA_ASSIGN_OR_RETURN(Owned<AVFrame> frame, shown.is_plain_cut ? Cut(PlainPixels(original), picture, shown)
                                                                  : Compose(PlainPixels(original), picture, shown));
  frame->colorspace = tags_->colorspace;
  frame->color_trc = tags_->color_trc;
  frame->color_primaries = tags_->color_primaries;
  frame->color_range = tags_->color_range;
  frame->chroma_location = tags_->chroma_location;
  frame->pts = original.timed.time.count();
  SetDuration(*frame, original.duration);
  return frame;
}

}  // namespace fovea
