#include "src/media/source_facts.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "src/media/side_tracks.h"

extern "C" {
#include <libavutil/dovi_meta.h>
}

namespace fovea {
namespace {

template <typename T>
void ReadSideData(const AVStream& stream, AVPacketSideDataType type, std::optional<T>& value) {
  size_t size = 0;
  const uint8_t* data = av_stream_get_side_data(&stream, type, &size);
  if (size >= sizeof(T)) std::memcpy(&value.emplace(), data, sizeof(T));
}

template <typename T>
void ReadSideData(const AVFrame& frame, AVFrameSideDataType type, std::optional<T>& value) {
  const AVFrameSideData* found = av_frame_get_side_data(&frame, type);
  if (found != nullptr && found->size >= sizeof(T)) std::memcpy(&value.emplace(), found->data, sizeof(T));
}

template <typename T>
void WriteSideData(const T& value, AVPacketSideDataType type, AVStream& stream) {
  uint8_t* data = av_stream_new_side_data(&stream, type, sizeof(T));
  if (data == nullptr) throw std::bad_alloc();
  std::memcpy(data, &value, sizeof(T));
}

AVRational TimeUnitFor(AVRational source) {
  int ticks = source.den;
  if (ticks <= 0 || ticks > kMicroseconds.den) return kMicroseconds;
  while (ticks < 10'000) ticks *= 2;  // As the muxer would.
  return {1, ticks};
}

}  // namespace

void HdrMetadata::UpdateFrom(const AVFrame& frame) {
  ReadSideData(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, display);
  ReadSideData(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, light);
}

void HdrMetadata::AddTo(EncoderSettings& settings, AVStream& stream) const {
  const bool hevc = settings.codec == AV_CODEC_ID_HEVC;
  if (display && display->has_primaries != 0 && display->has_luminance != 0) {
    const auto units = [](AVRational value, int parts) { return av_rescale(value.num, parts, std::max(value.den, 1)); };
    const auto point = [&](const AVRational* xy) {
      return fmt::format("({},{})", units(xy[0], 50'000), units(xy[1], 50'000));
    };
    const auto& [red, green, blue] = display->display_primaries;
    settings.parameters[hevc ? "master-display" : "mastering-display"] =
        fmt::format("G{}B{}R{}WP{}L({},{})", point(green), point(blue), point(red), point(display->white_point),
                    units(display->max_luminance, 10'000), units(display->min_luminance, 10'000));
    WriteSideData(*display, AV_PKT_DATA_MASTERING_DISPLAY_METADATA, stream);
  }
  if (light) {
    settings.parameters[hevc ? "max-cll" : "cll"] = fmt::format("{},{}", light->MaxCLL, light->MaxFALL);
    WriteSideData(*light, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, stream);
  }
}

SourceFacts::SourceFacts(const AVFormatContext& container, const AVStream& video)
    : time_unit(TimeUnitFor(video.time_base)), frame_rate(video.avg_frame_rate) {
  ReadSideData(video, AV_PKT_DATA_MASTERING_DISPLAY_METADATA, hdr.display);
  ReadSideData(video, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, hdr.light);
  std::optional<AVDOVIDecoderConfigurationRecord> dolby;
  ReadSideData(video, AV_PKT_DATA_DOVI_CONF, dolby);
  dolby_vision_only = dolby && dolby->dv_profile == 5;

  for (const AVStream* stream : std::span(container.streams, container.nb_streams)) {
    if (!IsSideTrack(*stream) || stream->start_time == AV_NOPTS_VALUE) continue;
    const int64_t start = av_rescale_q(stream->start_time, stream->time_base, kMicroseconds);
    earliest_side_track = std::min(start, earliest_side_track.value_or(start));
  }
  for (const AVDictionaryEntry* tag = nullptr;
       (tag = av_dict_get(container.metadata, "", tag, AV_DICT_IGNORE_SUFFIX));) {
    tags_.emplace_back(tag->key, tag->value);
  }
  for (const AVChapter* chapter : std::span(container.chapters, container.nb_chapters)) {
    const AVDictionaryEntry* title = av_dict_get(chapter->metadata, "title", nullptr, 0);
    chapters_.push_back({av_rescale_q(chapter->start, chapter->time_base, kMicroseconds),
                         av_rescale_q(chapter->end, chapter->time_base, kMicroseconds),
                         title != nullptr ? title->value : fmt::format("Chapter {}", chapters_.size() + 1)});
  }
  std::ranges::stable_sort(chapters_, {}, &Chapter::start);
}

void SourceFacts::CopyTagsAndChapters(int64_t shift, AVFormatContext& muxer) const {
  for (const auto& [name, value] : tags_) av_dict_set(&muxer.metadata, name.c_str(), value.c_str(), 0);
  av_dict_set(&muxer.metadata, "timecode", nullptr, 0);   // It would ask for a track, and for a constant rate.
  constexpr int64_t kLatest = int64_t{INT32_MAX} * 1000;  // The muxer counts milliseconds in 32 bits.
  for (const Chapter& source : chapters_) {
    if (source.end <= -shift || source.end < source.start || source.end >= kLatest - shift) continue;
    auto* chapter = static_cast<AVChapter*>(av_mallocz(sizeof(AVChapter)));
    int count = static_cast<int>(muxer.nb_chapters);
    if (chapter == nullptr || av_dynarray_add_nofree(&muxer.chapters, &count, chapter) < 0) throw std::bad_alloc();
    chapter->id = muxer.nb_chapters++;
    chapter->time_base = kMicroseconds;
    chapter->start = std::max(source.start, -shift) + shift;
    chapter->end = source.end + shift;
    av_dict_set(&chapter->metadata, "title", source.title.c_str(), 0);
  }
}

}  // namespace fovea
