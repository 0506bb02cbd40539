// Telling x264 and x265 where to spend their bits.
#include <opencv2/imgproc.hpp>

#include "src/media/write/picture_encoder.h"
#include "src/media/write/transcoder.h"

extern "C" {
#include <libavutil/pixdesc.h>
}

namespace fovea {
namespace {

constexpr int kRegionSide = 16;

}  // namespace

void EnableRegions(cv::Size size, EncoderSettings& settings) {
  // x265 often decides a large block by its mean quantiser, without trying to split it.
  const int short_side = std::min(size.width, size.height);
  if (settings.codec == AV_CODEC_ID_HEVC && short_side >= 64 && short_side < 720) {
    settings.parameters.insert({{"ctu", "32"}, {"rskip", "0"}, {"early-skip", "0"}});
  }
  if (settings.preset == "ultrafast" || (settings.preset == "superfast" && settings.codec == AV_CODEC_ID_HEVC)) {
    settings.parameters["aq-mode"] = "1";
    settings.parameters["aq-strength"] = "0.01";  // Zero would turn it off again.
  }
}

cv::Mat1f BlockOffsets(const cv::Mat1f& qp_offsets, float backdrop_offset, cv::Size whole, const Composition& shown,
                       cv::Size output) {
  const auto blocks_of = [](const cv::Rect& pixels) {
    return cv::Rect(cv::Point(pixels.x / kRegionSide, pixels.y / kRegionSide),
                    cv::Point(cvCeil(1.0 * pixels.br().x / kRegionSide), cvCeil(1.0 * pixels.br().y / kRegionSide)));
  };
  cv::Mat1f blocks(blocks_of({{}, output}).size(), backdrop_offset);
  const cv::Size2d cell(1.0 * whole.width / qp_offsets.cols, 1.0 * whole.height / qp_offsets.rows);
  for (const Pane& pane : shown.panes) {
    const cv::Rect place = shown.PlaceOf(pane, output);
    if (place.empty()) continue;
    const cv::Rect touched = blocks_of(shown.is_plain_cut ? cv::Rect({}, output) : place);
    const cv::Rect2d& part = pane.source;
    const cv::Size2d cells_a_pixel(part.width / cell.width / place.width, part.height / cell.height / place.height);
    const cv::Point2d first =
        (cv::Point2d(touched.tl()) + cv::Point2d(0.5, 0.5)) * kRegionSide - cv::Point2d(place.tl());
    const cv::Matx23d block_to_cell(
        kRegionSide * cells_a_pixel.width, 0, part.x / cell.width + first.x * cells_a_pixel.width - 0.5,  //
        0, kRegionSide * cells_a_pixel.height, part.y / cell.height + first.y * cells_a_pixel.height - 0.5);
    cv::warpAffine(qp_offsets, blocks(touched), block_to_cell, touched.size(), cv::INTER_LINEAR | cv::WARP_INVERSE_MAP,
                   cv::BORDER_REPLICATE);
  }
  return blocks;
}

void AttachRegions(cv::Mat1f blocks, AVCodecID codec, AVFrame& frame) {
  constexpr int kFractions = 100;
  if (codec == AV_CODEC_ID_HEVC) blocks *= kHevcShareOfOffsets;

  // A region's offset is a share of the range of quantisers, which grows with the depth.
  const int range = 51 + 6 * (av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format))->comp[0].depth - 8);
  AVFrameSideData* side_data =
      av_frame_new_side_data(&frame, AV_FRAME_DATA_REGIONS_OF_INTEREST, blocks.total() * sizeof(AVRegionOfInterest));
  if (side_data == nullptr) throw std::bad_alloc();
  auto* region = reinterpret_cast<AVRegionOfInterest*>(side_data->data);
  for (int y = 0; y < blocks.rows; ++y) {
    for (int x = 0; x < blocks.cols; ++x) {
      *region++ = {.self_size = sizeof(AVRegionOfInterest),
                   .top = y * kRegionSide,
                   .bottom = (y + 1) * kRegionSide,
                   .left = x * kRegionSide,
                   .right = (x + 1) * kRegionSide,
                   .qoffset = {cvRound(blocks(y, x) * kFractions), range * kFractions}};
    }
  }
}

}  // namespace fovea
