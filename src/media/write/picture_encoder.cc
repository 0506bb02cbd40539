#include "src/media/write/picture_encoder.h"

#include <algorithm>

#include <opencv2/core.hpp>

#include "fovea/base/status.h"
#include "src/media/libav/encoding.h"

extern "C" {
#include <libavutil/opt.h>
}

namespace fovea {
namespace {

// In ticks. FFmpeg takes an MP4 for damaged if a frame is shown more than 2^28 after it is decoded, and up to 18 frames
// lie between the two. So no frame is reordered across a longer pause than this.
constexpr int64_t kLongPauseTicks = 1 << 23;

}  // namespace

void TagColor(ColorSpace color, AVFrame& frame) {
  constexpr std::array kMatrices = {AVCOL_SPC_SMPTE170M, AVCOL_SPC_BT709, AVCOL_SPC_BT2020_NCL};
  constexpr std::array kTransfers = {AVCOL_TRC_BT709, AVCOL_TRC_ARIB_STD_B67, AVCOL_TRC_SMPTE2084};
  frame.colorspace = kMatrices.at(static_cast<size_t>(color.matrix));
  frame.color_trc = kTransfers.at(static_cast<size_t>(color.transfer));
  const bool wide = color.matrix == ColorMatrix::kBt2020 || color.transfer != Transfer::kSdr;
  frame.color_primaries = color.display_p3 ? AVCOL_PRI_SMPTE432 : wide ? AVCOL_PRI_BT2020 : AVCOL_PRI_BT709;
  frame.color_range = color.range == ColorRange::kFull ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
}

Owned<AVFrame> EvenFrame(const TimedPicture& timed) {
  std::array<cv::Mat, 3> planes = timed.picture.planes;
  if (const cv::Mat luma = planes[0]; luma.cols % 2 != 0 || luma.rows % 2 != 0) {
    planes[0] = cv::Mat();
    cv::copyMakeBorder(luma, planes[0], 0, luma.rows % 2, 0, luma.cols % 2, cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  }
  Owned<AVFrame> frame = WrapPlanes(planes, AV_PIX_FMT_YUV420P, timed.picture.owner);
  frame->pts = timed.time.count();
  TagColor(timed.picture.color, *frame);
  return frame;
}

absl::StatusOr<PictureEncoder> PictureEncoder::Open(const AVFrame& first, const EncoderSettings& settings) {
  const bool hevc = settings.codec == AV_CODEC_ID_HEVC;
  PictureEncoder encoder;
  FOVEA_ASSIGN_OR_RETURN(encoder.codec_, NewEncoder(hevc ? "libx265" : "libx264"));
  AVCodecContext& codec = *encoder.codec_;
  codec.width = first.width;
  codec.height = first.height;
  codec.pix_fmt = static_cast<AVPixelFormat>(first.format);
  codec.sample_aspect_ratio = {1, 1};
  codec.colorspace = first.colorspace;
  codec.color_trc = first.color_trc;
  codec.color_primaries = first.color_primaries;
  codec.color_range = first.color_range;
  codec.chroma_sample_location = first.chroma_location;
  codec.time_base = settings.time_unit;
  codec.framerate = settings.frame_rate;
  codec.thread_count = settings.threads;
  codec.flags |= AV_CODEC_FLAG_GLOBAL_HEADER | settings.flags;
  codec.bit_rate = settings.bitrate;

  LibavOptions parameters = {};
  if (hevc) {  // x265 would print to the terminal, and start a thread for every core.
    av_dict_set(parameters.get(), "log-level", "none", 0);
    av_dict_set(parameters.get(), "pools", settings.threads > 1 ? std::to_string(settings.threads).c_str() : "none", 0);
    codec.thread_count = settings.threads > 1 ? 0 : 1;
  }
  for (const auto& [name, value] : settings.parameters) av_dict_set(parameters.get(), name.c_str(), value.c_str(), 0);
  LibavOptions options = {{"preset", settings.preset}, {"forced-idr", "1"}};
  if (hevc) av_dict_set(options.get(), "a53cc", "0", 0);  // Complete() adds the captions, whatever FFmpeg could do.
  if (settings.bitrate == 0) av_dict_set(options.get(), "crf", fmt::format("{}", settings.crf).c_str(), 0);
  int result = av_opt_set_dict_val(codec.priv_data, hevc ? "x265-params" : "x264-params", *parameters.get(), 0);
  if (result >= 0) result = avcodec_open2(&codec, nullptr, options.get());
  FOVEA_RETURN_IF_ERROR(LibavStatus(result, fmt::format("encode {}x{} as {} with preset {}", codec.width, codec.height,
                                                        avcodec_get_name(settings.codec), settings.preset)));
  return encoder;
}

bool PictureEncoder::NoteTime(AVFrame& frame) {
  frame.pts = av_rescale_q(frame.pts, kMicroseconds, codec_->time_base);
  int64_t step = 0;
  if (last_time_) {
    frame.pts = std::max(frame.pts, *last_time_ + 1);  // Rounding may have made them equal.
    step = frame.pts - *last_time_;
    shortest_duration_ = std::min(step, shortest_duration_.value_or(step));
    if (const auto last = waiting_.find(*last_time_); last != waiting_.end()) last->second.duration = step;
  }
  last_time_ = frame.pts;
  const int64_t stated = av_rescale_q(DurationOf(frame), kMicroseconds, codec_->time_base);
  const int64_t usual = av_rescale_q(1, av_inv_q(codec_->framerate), codec_->time_base);
  waiting_[frame.pts].duration = stated > 0 ? stated : shortest_duration_.value_or(usual);
  return step > kLongPauseTicks;
}

void PictureEncoder::Complete(Owned<AVPacket>& packet) {
  // The encoders give a frame the pts of an earlier one as its dts, even across a long pause.
  const bool shown_next = !waiting_.empty() && waiting_.begin()->first == packet->pts;
  if (shown_next && (packet->flags & AV_PKT_FLAG_KEY) != 0 && packet->pts - packet->dts > kLongPauseTicks) {
    packet->dts = packet->pts;
  }
  if (last_decoding_time_) packet->dts = std::max(packet->dts, *last_decoding_time_ + 1);
  last_decoding_time_ = packet->dts;
  if (const auto frame = waiting_.extract(packet->pts)) {
    packet->duration = std::min(frame.mapped().duration, kLongestSample);
    if (!frame.mapped().captions.empty()) packet = WithClosedCaptions(*packet, frame.mapped().captions);
  }
  packet->pts = std::max(packet->pts, packet->dts);
}

absl::StatusOr<Packets> PictureEncoder::Encode(Owned<AVFrame> frame) {
  if (frame) {
    ++frames_;
    // A picture type would force the encoder's choice, so the decoder's is cleared.
    frame->pict_type = NoteTime(*frame) ? AV_PICTURE_TYPE_I : AV_PICTURE_TYPE_NONE;
    frame->sample_aspect_ratio = {1, 1};
    MarkProgressive(*frame);  // x264's wrapper skips the regions of an interlaced frame.
    const AVFrameSideData* captions = av_frame_get_side_data(frame.get(), AV_FRAME_DATA_A53_CC);
    if (captions != nullptr && codec_->codec_id == AV_CODEC_ID_HEVC) {
      waiting_[frame->pts].captions.assign(captions->data, captions->data + captions->size);
    }
  }
  Packets packets;
  FOVEA_RETURN_IF_ERROR(fovea::Encode(*codec_, frame.get(), packets));
  for (Owned<AVPacket>& packet : packets) {
    // x265 sets no dts before its third frame. Two frames are never reordered.
    if (!frame && frames_ <= 2) packet->dts = packet->pts;
    Complete(packet);
  }
  return packets;
}

}  // namespace fovea
