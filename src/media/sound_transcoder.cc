// Any sound to AAC, at the same times.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "fovea/base/status.h"
#include "src/media/filter_chain.h"
#include "src/media/track_converter.h"

namespace fovea {
namespace {

constexpr int64_t kLongestFilledGap = 10'000'000;  // The silence for it is made in memory.

absl::StatusOr<Owned<AVCodecContext>> OpenAac(const AVCodecParameters& source, TrackGoal goal) {
  const bool faithful = goal == TrackGoal::kLoseLeast;
  FOVEA_ASSIGN_OR_RETURN(Owned<AVCodecContext> encoder, NewEncoder("aac"));
  const int channels = source.ch_layout.nb_channels > 0 ? source.ch_layout.nb_channels : 2;
  // Players know AAC's own layouts of up to 5.1 best, and the others of that many channels differ in name alone.
  if (faithful && source.ch_layout.order == AV_CHANNEL_ORDER_NATIVE &&
      (channels == 3 || channels == 4 || channels > 6)) {
    encoder->ch_layout = source.ch_layout;
  } else {
    av_channel_layout_default(&encoder->ch_layout, faithful ? channels : std::min(channels, 2));
  }
  encoder->sample_fmt = AV_SAMPLE_FMT_FLTP;
  encoder->sample_rate = faithful && source.sample_rate == 44'100 ? 44'100 : 48'000;
  encoder->time_base = {1, encoder->sample_rate};
  encoder->bit_rate = int64_t{faithful ? 96'000 : 64'000} * encoder->ch_layout.nb_channels;
  encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  FOVEA_RETURN_IF_ERROR(LibavStatus(avcodec_open2(encoder.get(), nullptr, LibavOptions{{"aac_coder", "fast"}}.get()),
                                    fmt::format("encode its {} channels as AAC", channels)));
  return encoder;
}

class SoundTranscoder : public TrackConverter {
 public:
  SoundTranscoder(Owned<AVCodecContext> decoder, Owned<AVCodecContext> encoder)
      : decoder_(std::move(decoder)), encoder_(std::move(encoder)) {
    if (avcodec_parameters_from_context(format_.get(), encoder_.get()) < 0) throw std::bad_alloc();
  }

  // A damaged packet becomes silence.
  absl::StatusOr<Packets> Convert(Owned<AVPacket> packet) override {
    Packets packets;
    avcodec_send_packet(decoder_.get(), packet.get());  // If it fails, the resampler fills the gap.
    for (Owned<AVFrame> frame = NewFrame(); avcodec_receive_frame(decoder_.get(), frame.get()) >= 0;
         frame = NewFrame()) {
      if (frame->nb_samples > 0 && frame->sample_rate > 0) FOVEA_RETURN_IF_ERROR(Add(std::move(frame), packets));
    }
    if (!packet && resampler_) {
      FOVEA_RETURN_IF_ERROR(Resample(nullptr, packets));
      FOVEA_RETURN_IF_ERROR(Encode(*encoder_, nullptr, packets));
    }
    for (const Owned<AVPacket>& encoded : packets)
      av_packet_rescale_ts(encoded.get(), encoder_->time_base, kMicroseconds);
    return packets;
  }

 private:
  absl::Status Add(Owned<AVFrame> frame, Packets& packets) {
    if (frame->pts == AV_NOPTS_VALUE) frame->pts = next_time_;
    if (frame->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC) {
      av_channel_layout_default(&frame->ch_layout, frame->ch_layout.nb_channels);
    }
    if (!resampler_ || !resampler_->Accepts(*frame) || std::abs(frame->pts - next_time_) > kLongestFilledGap) {
      std::array<char, 512> layout{};
      av_channel_layout_describe(&encoder_->ch_layout, layout.data(), layout.size());
      const std::string filters = fmt::format(
          "aresample={}:async=1:min_hard_comp=0.02,aformat=sample_fmts=fltp:channel_layouts='{}',asetnsamples={}",
          encoder_->sample_rate, layout.data(), encoder_->frame_size);
      if (resampler_) FOVEA_RETURN_IF_ERROR(Resample(nullptr, packets));
      FOVEA_ASSIGN_OR_RETURN(resampler_, FilterChain::Open(*frame, filters));
    }
    next_time_ = frame->pts + av_rescale(frame->nb_samples, kMicroseconds.den, frame->sample_rate);
    return Resample(std::move(frame), packets);
  }

  absl::Status Resample(Owned<AVFrame> frame, Packets& packets) {
    FOVEA_RETURN_IF_ERROR(resampler_->Push(std::move(frame)));
    while (const Owned<AVFrame> block = resampler_->Pull())
      FOVEA_RETURN_IF_ERROR(Encode(*encoder_, block.get(), packets));
    return absl::OkStatus();
  }

  const Owned<AVCodecContext> decoder_;
  std::optional<FilterChain> resampler_;
  const Owned<AVCodecContext> encoder_;
  int64_t next_time_ = 0;  // Where the decoded sound ends.
};

}  // namespace

absl::StatusOr<std::unique_ptr<TrackConverter>> OpenSoundTranscoder(const AVCodecParameters& source, TrackGoal goal) {
  FOVEA_ASSIGN_OR_RETURN(Owned<AVCodecContext> decoder, OpenTrackDecoder(source));
  FOVEA_ASSIGN_OR_RETURN(Owned<AVCodecContext> encoder, OpenAac(source, goal));
  return std::make_unique<SoundTranscoder>(std::move(decoder), std::move(encoder));
}

}  // namespace fovea
