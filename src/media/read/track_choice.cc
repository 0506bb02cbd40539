#include <algorithm>
#include <cstdlib>
#include <span>
#include <tuple>
#include <vector>

#include "src/media/read/container.h"

namespace fovea {
namespace {

constexpr int64_t kMaxStills = 3;     // A track of no more frames is a cover, or the stills of a motion photo.
constexpr double kSlowestMotion = 5;  // Frames a second. Below it lie previews and chapters' pictures.

bool HoldsStills(const AVStream& stream) {
  if (stream.nb_frames > 0) return stream.nb_frames <= kMaxStills;
  return stream.codecpar->codec_id == AV_CODEC_ID_MJPEG || stream.codecpar->codec_id == AV_CODEC_ID_PNG;
}

bool IsSlideShow(const AVStream& stream) {
  return stream.avg_frame_rate.num > 0 && av_q2d(stream.avg_frame_rate) < kSlowestMotion;
}

int64_t VariantBitRate(const AVStream& stream) {
  const AVDictionaryEntry* rate = av_dict_get(stream.metadata, "variant_bitrate", nullptr, 0);
  return rate != nullptr ? std::strtoll(rate->value, nullptr, 10) : 0;
}

}  // namespace

AVStream* MainVideo(const Container& container) {
  const auto rank = [&](const AVStream* stream) {
    const AVCodecParameters& codec = *stream->codecpar;
    const TrackHeader header = container.HeaderOf(*stream);
    return std::tuple(!header.auxiliary, stream->nb_frames != 1, !HoldsStills(*stream), !header.disabled,
                      stream->disposition & AV_DISPOSITION_DEFAULT, avcodec_find_decoder(codec.codec_id) != nullptr,
                      !IsSlideShow(*stream), int64_t{codec.width} * codec.height, VariantBitRate(*stream));
  };
  std::vector<AVStream*> videos;
  for (AVStream* stream : std::span(container.format().streams, container.format().nb_streams)) {
    const bool cover = (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
    if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && !cover) videos.push_back(stream);
  }
  return videos.empty() ? nullptr : std::ranges::max(videos, {}, rank);  // The first of equals.
}

AVStream* MainSound(AVFormatContext& format, const AVStream* video) {
  const int related = video != nullptr ? video->index : -1;
  const AVCodec* decoder = nullptr;
  for (const AVCodec** demanded : {&decoder, static_cast<const AVCodec**>(nullptr)}) {
    const int best = av_find_best_stream(&format, AVMEDIA_TYPE_AUDIO, -1, related, demanded, 0);
    if (best >= 0 && (video == nullptr || SharesProgram(format, *video, *format.streams[best]))) {
      return format.streams[best];
    }
  }
  // libav passes over a sound that starts too late for it to have learnt the rate.
  for (AVStream* stream : std::span(format.streams, format.nb_streams)) {
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_AUDIO) continue;
    if (video == nullptr || SharesProgram(format, *video, *stream)) return stream;
  }
  return nullptr;
}

bool SharesProgram(const AVFormatContext& format, const AVStream& video, const AVStream& other) {
  bool video_has_one = false, other_has_one = false;
  for (const AVProgram* program : std::span(format.programs, format.nb_programs)) {
    const std::span members(program->stream_index, program->nb_stream_indexes);
    const bool has_video = std::ranges::count(members, static_cast<unsigned>(video.index)) > 0;
    const bool has_other = std::ranges::count(members, static_cast<unsigned>(other.index)) > 0;
    if (has_video && has_other) return true;
    video_has_one |= has_video;
    other_has_one |= has_other;
  }
  return !video_has_one || !other_has_one;
}

}  // namespace fovea
