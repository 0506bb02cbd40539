#include "src/media/sound_transcoder.h"

#include <algorithm>
#include <cstdlib>

#include "fovea/base/status.h"

namespace fovea {
namespace {

constexpr int kSampleRate = 48'000;
constexpr int kBitsPerChannel = 64'000;
constexpr int64_t kLongestFilledGap = 10'000'000;  // The silence for it is made in memory.

}  // namespace

bool PlaysInBrowsers(const AVCodecParameters& sound) {
  if (sound.codec_id == AV_CODEC_ID_MP3) return sound.sample_rate >= 16'000;  // MP4 has no place for slower ones.
  return sound.codec_id == AV_CODEC_ID_AAC &&
         (sound.profile == FF_PROFILE_AAC_LOW || sound.profile == FF_PROFILE_AAC_HE ||
          sound.profile == FF_PROFILE_AAC_HE_V2);
}

absl::StatusOr<SoundTranscoder> SoundTranscoder::Open(const AVCodecParameters& source) {
  SoundTranscoder transcoder;
  transcoder.decoder_ = NewCodec(avcodec_find_decoder(source.codec_id));
  transcoder.decoder_->pkt_timebase = kMicroseconds;
  int result = avcodec_parameters_to_context(transcoder.decoder_.get(), &source);
  if (result >= 0) result = avcodec_open2(transcoder.decoder_.get(), nullptr, nullptr);
  FOVEA_RETURN_IF_ERROR(LibavStatus(result, "decode the sound"));

  FOVEA_ASSIGN_OR_RETURN(transcoder.encoder_, NewEncoder("aac"));
  AVCodecContext& encoder = *transcoder.encoder_;
  av_channel_layout_default(&encoder.ch_layout, std::clamp(source.ch_layout.nb_channels, 1, 2));
  encoder.sample_fmt = AV_SAMPLE_FMT_FLTP;
  encoder.sample_rate = kSampleRate;
  encoder.time_base = {1, kSampleRate};
  encoder.bit_rate = int64_t{kBitsPerChannel} * encoder.ch_layout.nb_channels;
  encoder.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  FOVEA_RETURN_IF_ERROR(
      LibavStatus(avcodec_open2(&encoder, nullptr, LibavOptions{{"aac_coder", "fast"}}.get()), "encode the sound"));
  return transcoder;
}

absl::StatusOr<Packets> SoundTranscoder::Transcode(const AVPacket* packet) {
  Packets packets;
  avcodec_send_packet(decoder_.get(), packet);  // If it fails, the resampler fills the gap.
  for (Owned<AVFrame> frame = NewFrame(); avcodec_receive_frame(decoder_.get(), frame.get()) >= 0; frame = NewFrame()) {
    if (frame->nb_samples == 0 || frame->sample_rate <= 0) continue;
    if (frame->pts == AV_NOPTS_VALUE) frame->pts = next_time_;
    if (frame->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC) {
      av_channel_layout_default(&frame->ch_layout, frame->ch_layout.nb_channels);
    }
    if (!resampler_ || !resampler_->Accepts(*frame) || std::abs(frame->pts - next_time_) > kLongestFilledGap) {
      const std::string filters = fmt::format(
          "aresample={}:async=1:min_hard_comp=0.02,aformat=sample_fmts=fltp:channel_layouts={},asetnsamples={}",
          kSampleRate, encoder_->ch_layout.nb_channels == 1 ? "mono" : "stereo", encoder_->frame_size);
      if (resampler_) FOVEA_RETURN_IF_ERROR(Resample(nullptr, packets));
      FOVEA_ASSIGN_OR_RETURN(resampler_, FilterChain::Open(*frame, filters));
    }
    next_time_ = frame->pts + av_rescale(frame->nb_samples, kMicroseconds.den, frame->sample_rate);
    FOVEA_RETURN_IF_ERROR(Resample(std::move(frame), packets));
  }
  if (packet == nullptr && resampler_) {
    FOVEA_RETURN_IF_ERROR(Resample(nullptr, packets));
    FOVEA_RETURN_IF_ERROR(Encode(*encoder_, nullptr, packets));
  }
  for (const Owned<AVPacket>& encoded : packets)
    av_packet_rescale_ts(encoded.get(), encoder_->time_base, kMicroseconds);
  return packets;
}

absl::Status SoundTranscoder::Resample(Owned<AVFrame> frame, Packets& packets) {
  FOVEA_RETURN_IF_ERROR(resampler_->Push(std::move(frame)));
  while (const Owned<AVFrame> block = resampler_->Pull())
    FOVEA_RETURN_IF_ERROR(Encode(*encoder_, block.get(), packets));
  return absl::OkStatus();
}

}  // namespace fovea
