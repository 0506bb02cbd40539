// Telling x264 and x265 where to spend their bits.
#include <opencv2/imgproc.hpp>

#include "src/media/write/picture_encoder.h"
#include "src/media/write/transcoder.h"

extern "C" {
#include <libavutil/pixdesc.h>
}

namespace fovea {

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

void AttachRegions(const cv::Mat1f& qp_offsets, const cv::Rect2d& cells, const cv::Rect& place, AVCodecID codec,
                   AVFrame& frame) {
  constexpr int kBlock = 16;
  constexpr int kFractions = 100;
  const cv::Size2d cells_a_pixel(cells.width / place.width, cells.height / place.height);
  const cv::Matx23d block_to_cell(
      kBlock * cells_a_pixel.width, 0, cells.x + (kBlock / 2.0 - place.x) * cells_a_pixel.width - 0.5,  //
      0, kBlock * cells_a_pixel.height, cells.y + (kBlock / 2.0 - place.y) * cells_a_pixel.height - 0.5);
  cv::Mat1f blocks;
  cv::warpAffine(qp_offsets, blocks, block_to_cell,
                 {(frame.width + kBlock - 1) / kBlock, (frame.height + kBlock - 1) / kBlock},
                 cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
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
                   .top = y * kBlock,
                   .bottom = (y + 1) * kBlock,
                   .left = x * kBlock,
                   .right = (x + 1) * kBlock,
                   .qoffset = {cvRound(blocks(y, x) * kFractions), range * kFractions}};
    }
  }
}

}  // namespace fovea
