#include "src/media/write/frame_composer.h"

#include <new>

#include <fmt/format.h>

extern "C" {
#include <libavutil/pixdesc.h>
}

namespace fovea {
namespace {

const AVPixFmtDescriptor& PlanarLayout(const AVFrame& frame) {
  return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

cv::Mat PlaneOfFrame(const AVFrame& frame, int index) {
  const AVPixFmtDescriptor& layout = PlanarLayout(frame);
  return {AV_CEIL_RSHIFT(frame.height, index == 0 ? 0 : layout.log2_chroma_h),
          AV_CEIL_RSHIFT(frame.width, index == 0 ? 0 : layout.log2_chroma_w), layout.comp[0].depth > 8 ? CV_16U : CV_8U,
          frame.data[index], static_cast<size_t>(frame.linesize[index])};
}

SampleGrid GridOfPlane(const AVFrame& frame, int index) {
  if (index == 0) return {};
  const cv::Size2d step(1 << PlanarLayout(frame).log2_chroma_w, 1 << PlanarLayout(frame).log2_chroma_h);
  return {step,
          {frame.chroma_location == AVCHROMA_LOC_CENTER ? 0 : (step.width - 1) / 2,
           frame.chroma_location == AVCHROMA_LOC_TOPLEFT ? (step.height - 1) / 2 : 0}};
}

}  // namespace

Owned<AVFrame> ComposeFrame(const AVFrame& frame, const Geometry& geometry, const Composition& shown, cv::Size size,
                            AVChromaLocation siting) {
  const int depth = PlanarLayout(frame).comp[0].depth;
  Owned<AVFrame> result = NewFrame();
  result->format = depth == 8 ? AV_PIX_FMT_YUV420P : av_get_pix_fmt(fmt::format("yuv420p{}", depth).c_str());
  result->width = size.width;
  result->height = size.height;
  if (av_frame_get_buffer(result.get(), 0) < 0 || av_frame_copy_props(result.get(), &frame) < 0) throw std::bad_alloc();
  result->chroma_location = siting;
  for (int index = 0; index < 3; ++index) {
    const int black = index > 0 ? 128 : frame.color_range == AVCOL_RANGE_JPEG ? 0 : 16;
    SourcePlane source = {PlaneOfFrame(frame, index), GridOfPlane(frame, index), geometry,
                          static_cast<float>(black << (depth - 8)), static_cast<float>((1 << depth) - 1)};
    if (frame.color_trc == AVCOL_TRC_SMPTE2084) source.dimming = 0.78F;  // On PQ's steeper curve this dims as much.
    DrawPanes(source, shown, size, GridOfPlane(*result, index), PlaneOfFrame(*result, index));
  }
  return result;
}

}  // namespace fovea
