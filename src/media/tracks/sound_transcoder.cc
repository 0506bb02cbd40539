// Any sound to AAC, or to the format of a track that it continues, at the same times.
#include <algorithm>
#include <cstdlib>
#include <optional>

#include "fovea/base/status.h"
#include "src/media/libav/filter_chain.h"
#include "src/media/tracks/track_converter.h"

extern "C" {
#include <libavutil/intreadwrite.h>
}

namespace fovea {
namespace {

constexpr int64_t kLongestFilledGap = 10'000'000;  // The silence for it is made in memory.

// Few players know other layouts than AAC's own, so it is the smallest of those in which no channel is mixed with
// another, if there is one. The resampler moves side channels, or spreads a back centre, to a back pair that is free.
uint64_t AacLayoutFor(uint64_t layout) {
  constexpr uint64_t kBacks = AV_CH_BACK_LEFT | AV_CH_BACK_RIGHT, kSides = AV_CH_SIDE_LEFT | AV_CH_SIDE_RIGHT;
  for (const uint64_t usual : {AV_CH_LAYOUT_SURROUND, AV_CH_LAYOUT_4POINT0, AV_CH_LAYOUT_5POINT0_BACK,
                               AV_CH_LAYOUT_5POINT1_BACK, AV_CH_LAYOUT_7POINT1}) {
    const uint64_t homeless = layout & ~usual;
    const bool backs_are_free = (usual & ~layout & kBacks) == kBacks;
    if (homeless == 0 || (backs_are_free && (homeless == kSides || homeless == AV_CH_BACK_CENTER))) return usual;
  }
  return layout;
}

absl::StatusOr<Owned<AVCodecContext>> OpenAac(const AVCodecParameters& source, TrackGoal goal) {
  const bool faithful = goal == TrackGoal::kPreserve;
  FOVEA_ASSIGN_OR_RETURN(Owned<AVCodecContext> encoder, NewEncoder("aac"));
  const int channels = source.ch_layout.nb_channels > 0 ? source.ch_layout.nb_channels : 2;
  av_channel_layout_default(&encoder->ch_layout, faithful ? channels : std::min(channels, 2));
  if (faithful && channels > 2 && source.ch_layout.order == AV_CHANNEL_ORDER_NATIVE) {
    av_channel_layout_from_mask(&encoder->ch_layout, AacLayoutFor(source.ch_layout.u.mask));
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

// For more channels than AAC has a layout for, as field recorders and cameras for 360 degrees have them.
absl::StatusOr<Owned<AVCodecContext>> OpenManyChannelOpus(int channels) {
  FOVEA_ASSIGN_OR_RETURN(Owned<AVCodecContext> encoder, NewEncoder("libopus"));
  encoder->ch_layout = {.order = AV_CHANNEL_ORDER_UNSPEC, .nb_channels = channels};
  encoder->sample_fmt = AV_SAMPLE_FMT_FLT;
  encoder->sample_rate = 48'000;
  encoder->time_base = {1, encoder->sample_rate};
  encoder->bit_rate = int64_t{96'000} * channels;
  LibavOptions unrelated_channels = {{"mapping_family", "255"}};
  FOVEA_RETURN_IF_ERROR(LibavStatus(avcodec_open2(encoder.get(), nullptr, unrelated_channels.get()),
                                    fmt::format("encode its {} channels", channels)));
  return encoder;
}

// An encoder whose packets can follow those of `target`.
absl::StatusOr<Owned<AVCodecContext>> OpenEncoderLike(const AVCodecParameters& target) {
  const AVCodec* implementation = avcodec_find_encoder(target.codec_id);
  const absl::Status unmatched =
      InvalidArgument("FFmpeg cannot write more of that {}", avcodec_get_name(target.codec_id));
  if (implementation == nullptr || PreferredSampleFormat(*implementation) == AV_SAMPLE_FMT_NONE) return unmatched;
  Owned<AVCodecContext> encoder = NewCodec(implementation);
  av_channel_layout_default(&encoder->ch_layout, target.ch_layout.nb_channels);
  encoder->sample_fmt = PreferredSampleFormat(*implementation);
  encoder->sample_rate = target.sample_rate;
  encoder->time_base = {1, target.sample_rate};
  encoder->bit_rate = target.bit_rate > 0 && target.codec_id != AV_CODEC_ID_AAC
                          ? target.bit_rate
                          : int64_t{64'000} * target.ch_layout.nb_channels;
  if (avcodec_open2(encoder.get(), nullptr, LibavOptions{{"aac_coder", "fast"}}.get()) < 0) return unmatched;
  // The headers of plain AAC and of Opus differ only in what no packet depends on.
  const bool plain = target.codec_id == AV_CODEC_ID_AAC ? target.profile == AV_PROFILE_AAC_LOW
                     : target.codec_id == AV_CODEC_ID_OPUS
                         ? target.ch_layout.nb_channels <= 2
                         : std::ranges::equal(std::span(target.extradata, target.extradata_size),
                                              std::span(encoder->extradata, encoder->extradata_size));
  if (!plain) return unmatched;
  return encoder;
}

// In a broadcast, each packet of AAC has a header (ADTS) that repeats the encoder's own.
Owned<AVPacket> WithAdtsHeader(const AVPacket& raw, const AVCodecContext& encoder) {
  constexpr int kHeaderBytes = 7;
  const uint64_t own = AV_RB16(encoder.extradata);
  const uint64_t rate = (own >> 7) & 0xF, channels = (own >> 3) & 0x7, length = raw.size + kHeaderBytes;
  // The constant holds the sync word, the profile and "variable bitrate".
  const uint64_t header = 0xFFF1'4000'001F'FC | rate << 34 | channels << 30 | length << 13;
  std::string bytes;
  for (int i = kHeaderBytes - 1; i >= 0; --i) bytes.push_back(static_cast<char>(header >> (8 * i)));
  Owned<AVPacket> framed = NewPacket(bytes.append(Bytes(raw)));
  av_packet_copy_props(framed.get(), &raw);
  return framed;
}

// The resampler mixes by the names of loudspeakers. Channels without any get the usual ones for their number, and all
// lose theirs for an encoder that takes them in their order.
void NameChannels(AVChannelLayout& layout, const AVChannelLayout& target) {
  const int channels = layout.nb_channels;
  if (layout.order == AV_CHANNEL_ORDER_NATIVE && target.order == AV_CHANNEL_ORDER_NATIVE) return;
  av_channel_layout_uninit(&layout);
  layout = {.order = AV_CHANNEL_ORDER_UNSPEC, .nb_channels = channels};
  if (target.order == AV_CHANNEL_ORDER_NATIVE) av_channel_layout_default(&layout, channels);
}

// A filter, with its comma, for a number of channels that has no usual names: each is heard in the middle.
std::string MixOfUnnamedChannels(const AVChannelLayout& layout, const AVChannelLayout& target) {
  if (layout.order == AV_CHANNEL_ORDER_NATIVE || layout.nb_channels == target.nb_channels) return "";
  std::string filter = "pan=mono|c0<c0";
  for (int channel = 1; channel < layout.nb_channels; ++channel) filter += fmt::format("+c{}", channel);
  return filter + ",";
}

class SoundTranscoder : public TrackConverter {
 public:
  SoundTranscoder(Owned<AVCodecContext> decoder, Owned<AVCodecContext> encoder, bool adts)
      : decoder_(std::move(decoder)), encoder_(std::move(encoder)), adts_(adts) {
    if (avcodec_parameters_from_context(format_.get(), encoder_.get()) < 0) throw std::bad_alloc();
  }

  // A damaged packet becomes silence.
  absl::StatusOr<Packets> Convert(Owned<AVPacket> packet) override {
    Packets packets;
    // The resampler fills the gap. A broadcast may begin in the middle of a packet, which is no loss.
    if (avcodec_send_packet(decoder_.get(), packet.get()) < 0 && packet && resampler_) ++losses_;
    for (Owned<AVFrame> frame = NewFrame(); avcodec_receive_frame(decoder_.get(), frame.get()) >= 0;
         frame = NewFrame()) {
      if (frame->nb_samples > 0 && frame->sample_rate > 0) FOVEA_RETURN_IF_ERROR(Add(std::move(frame), packets));
    }
    if (!packet && resampler_) {
      FOVEA_RETURN_IF_ERROR(Resample(nullptr, packets));
      FOVEA_RETURN_IF_ERROR(Encode(*encoder_, nullptr, packets));
    }
    for (Owned<AVPacket>& encoded : packets) {
      av_packet_rescale_ts(encoded.get(), encoder_->time_base, kMicroseconds);
      if (adts_) encoded = WithAdtsHeader(*encoded, *encoder_);
    }
    return packets;
  }

 private:
  absl::Status Add(Owned<AVFrame> frame, Packets& packets) {
    if (frame->pts == AV_NOPTS_VALUE) frame->pts = next_time_;
    NameChannels(frame->ch_layout, encoder_->ch_layout);
    if (!resampler_ || !resampler_->Accepts(*frame) || std::abs(frame->pts - next_time_) > kLongestFilledGap) {
      // Without a limit, the sum of many channels would clip.
      const std::string filters = fmt::format(
          "{}aresample={}:rematrix_maxval=1:async=1:min_hard_comp=0.02,aformat=sample_fmts={}:channel_layouts='{}',"
          "asetnsamples={}",
          MixOfUnnamedChannels(frame->ch_layout, encoder_->ch_layout), encoder_->sample_rate,
          av_get_sample_fmt_name(encoder_->sample_fmt), LayoutName(encoder_->ch_layout),
          encoder_->frame_size > 0 ? encoder_->frame_size : 1024);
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
  const bool adts_;
  int64_t next_time_ = 0;  // Where the decoded sound ends.
};

}  // namespace

absl::StatusOr<std::unique_ptr<TrackConverter>> OpenSoundTranscoder(const AVCodecParameters& source, TrackGoal goal) {
  FOVEA_ASSIGN_OR_RETURN(Owned<AVCodecContext> decoder, OpenTrackDecoder(source));
  absl::StatusOr<Owned<AVCodecContext>> opened = OpenAac(source, goal);
  if (!opened.ok()) opened = OpenManyChannelOpus(source.ch_layout.nb_channels);
  FOVEA_ASSIGN_OR_RETURN(Owned<AVCodecContext> encoder, std::move(opened));
  return std::make_unique<SoundTranscoder>(std::move(decoder), std::move(encoder), /*adts=*/false);
}

absl::StatusOr<std::unique_ptr<TrackConverter>> OpenSoundTranscoder(const AVCodecParameters& source,
                                                                    const AVCodecParameters& target) {
  FOVEA_ASSIGN_OR_RETURN(Owned<AVCodecContext> decoder, OpenTrackDecoder(source));
  FOVEA_ASSIGN_OR_RETURN(Owned<AVCodecContext> encoder, OpenEncoderLike(target));
  const bool adts = target.codec_id == AV_CODEC_ID_AAC && target.extradata_size == 0;
  return std::make_unique<SoundTranscoder>(std::move(decoder), std::move(encoder), adts);
}

}  // namespace fovea
