#include "src/media/tracks/track_converter.h"

#include <algorithm>
#include <array>

#include "fovea/base/status.h"

namespace fovea {
namespace {

class TrackCopier : public TrackConverter {
 public:
  explicit TrackCopier(const AVCodecParameters& source) {
    if (avcodec_parameters_copy(format_.get(), &source) < 0) throw std::bad_alloc();
    format_->codec_tag = 0;  // It is the source container's name for the codec.
  }

  absl::StatusOr<Packets> Convert(Owned<AVPacket> packet) override {
    Packets packets;
    if (packet) packets.push_back(std::move(packet));
    return packets;
  }
};

bool PlaysInBrowsers(const AVCodecParameters& sound) {
  if (sound.codec_id == AV_CODEC_ID_MP3) return sound.sample_rate >= 16'000;  // MP4 has no place for slower ones.
  return sound.codec_id == AV_CODEC_ID_AAC &&
         (sound.profile == AV_PROFILE_AAC_LOW || sound.profile == AV_PROFILE_AAC_HE ||
          sound.profile == AV_PROFILE_AAC_HE_V2);
}

// libav would also write MP2, Vorbis and TrueHD, but few players take them from an MP4.
bool Mp4Holds(const AVCodecParameters& track) {
  constexpr std::array kHeld = {AV_CODEC_ID_AAC,  AV_CODEC_ID_AC3,      AV_CODEC_ID_EAC3,
                                AV_CODEC_ID_ALAC, AV_CODEC_ID_OPUS,     AV_CODEC_ID_FLAC,
                                AV_CODEC_ID_DTS,  AV_CODEC_ID_MOV_TEXT, AV_CODEC_ID_DVD_SUBTITLE};
  return track.codec_type == AVMEDIA_TYPE_DATA || std::ranges::count(kHeld, track.codec_id) > 0;
}

}  // namespace

bool CopiesIntoMp4(const AVCodecParameters& source, TrackGoal goal) {
  const bool described = source.codec_type != AVMEDIA_TYPE_AUDIO || source.sample_rate > 0;
  return described && (PlaysInBrowsers(source) || (goal == TrackGoal::kPreserve && Mp4Holds(source)));
}

absl::StatusOr<std::unique_ptr<TrackConverter>> OpenTrackConverter(const AVCodecParameters& source, TrackGoal goal) {
  if (CopiesIntoMp4(source, goal)) return std::make_unique<TrackCopier>(source);
  const bool sound = source.codec_type == AVMEDIA_TYPE_AUDIO;
  return sound ? OpenSoundTranscoder(source, goal) : OpenSubtitleTranscoder(source);
}

bool CanContinue(const AVCodecParameters& later, const AVCodecParameters& first) {
  if (later.codec_id != first.codec_id) return false;
  // Subtitles then differ in styles at most, and sound that was not described is decoded as it comes.
  if (first.codec_type != AVMEDIA_TYPE_AUDIO || first.sample_rate == 0) return true;
  return later.sample_rate == first.sample_rate && later.ch_layout.nb_channels == first.ch_layout.nb_channels &&
         later.profile == first.profile &&
         std::ranges::equal(std::span(later.extradata, later.extradata_size),
                            std::span(first.extradata, first.extradata_size));
}

absl::StatusOr<std::unique_ptr<TrackConverter>> OpenContinuation(const AVCodecParameters& later,
                                                                 const AVCodecParameters& first) {
  if (CanContinue(later, first)) return std::make_unique<TrackCopier>(later);
  if (first.codec_type == AVMEDIA_TYPE_AUDIO) return OpenSoundTranscoder(later, first);
  return OpenSubtitleTranscoder(later, first.codec_id);
}

absl::StatusOr<Owned<AVCodecContext>> OpenTrackDecoder(const AVCodecParameters& source, LibavOptions options) {
  const AVCodec* implementation = avcodec_find_decoder(source.codec_id);
  if (implementation == nullptr) return InvalidArgument("FFmpeg cannot decode it");
  Owned<AVCodecContext> decoder = NewCodec(implementation);
  decoder->pkt_timebase = kMicroseconds;
  int result = avcodec_parameters_to_context(decoder.get(), &source);
  if (result >= 0) result = avcodec_open2(decoder.get(), nullptr, options.get());
  FOVEA_RETURN_IF_ERROR(LibavStatus(result, "decode it"));
  return decoder;
}

}  // namespace fovea
