#include "src/media/tags/source_facts.h"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "src/media/tracks/aux_tracks.h"

extern "C" {
#include <libavutil/dovi_meta.h>
}

namespace fovea {
namespace {

template <typename T>
void ReadSideData(const AVStream& stream, AVPacketSideDataType type, std::optional<T>& value) {
  const std::span<const uint8_t> found = SideDataOf(stream, type);
  if (found.size() >= sizeof(T)) std::memcpy(&value.emplace(), found.data(), sizeof(T));
}

template <typename T>
void ReadSideData(const AVFrame& frame, AVFrameSideDataType type, std::optional<T>& value) {
  const AVFrameSideData* found = av_frame_get_side_data(&frame, type);
  if (found != nullptr && found->size >= sizeof(T)) std::memcpy(&value.emplace(), found->data, sizeof(T));
}

template <typename T>
void WriteSideData(const T& value, AVPacketSideDataType type, AVStream& stream) {
  SetSideData(stream, type, &value, sizeof(T));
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

void Projection::UpdateFrom(const AVFrame& frame) {
  if (!stereo) ReadSideData(frame, AV_FRAME_DATA_STEREO3D, stereo);
}

std::vector<std::string> Projection::AddTo(AVStream& stream, bool whole) const {
  constexpr const char* kReframed = "the result is not the whole picture";
  std::vector<std::string> notes;
  if (sphere && whole) WriteSideData(*sphere, AV_PKT_DATA_SPHERICAL, stream);
  if (sphere && !whole) notes.push_back(fmt::format("its mark as a 360-degree video is left out: {}", kReframed));
  if (!stereo || stereo->type == AV_STEREO3D_2D) return notes;
  const bool held =
      stereo->flags == 0 && (stereo->type == AV_STEREO3D_SIDEBYSIDE || stereo->type == AV_STEREO3D_TOPBOTTOM);
  if (whole && held) {
    WriteSideData(StereoPacking(stereo->type), AV_PKT_DATA_STEREO3D, stream);
  } else {
    notes.push_back(fmt::format("its mark as a 3D video is left out: {}",
                                whole ? "MP4 has none for this order of the eyes" : kReframed));
  }
  return notes;
}

SourceFacts::SourceFacts(const AVFormatContext& container, const AVStream& video)
    : time_unit(TimeUnitFor(video.time_base)),
      frame_rate(video.avg_frame_rate),
      timecode(Timecode::Of(container, video)) {
  ReadSideData(video, AV_PKT_DATA_SPHERICAL, projection.sphere);
  ReadSideData(video, AV_PKT_DATA_STEREO3D, projection.stereo);
  icc_profile = IccProfileOf(video);
  ReadSideData(video, AV_PKT_DATA_MASTERING_DISPLAY_METADATA, hdr.display);
  ReadSideData(video, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, hdr.light);
  std::optional<AVDOVIDecoderConfigurationRecord> dolby;
  ReadSideData(video, AV_PKT_DATA_DOVI_CONF, dolby);
  dolby_vision = dolby.has_value();
  dolby_vision_only = dolby && dolby->dv_profile == 5;

  for (const AVStream* stream : std::span(container.streams, container.nb_streams)) {
    if (!IsAuxTrack(*stream) || stream->start_time == AV_NOPTS_VALUE) continue;
    const int64_t start = av_rescale_q(stream->start_time, stream->time_base, kMicroseconds);
    earliest_aux_track = std::min(start, earliest_aux_track.value_or(start));
  }
}

void SourceFacts::UpdateFrom(const AVFrame& first) {
  hdr.UpdateFrom(first);
  projection.UpdateFrom(first);
  if (!timecode) timecode = Timecode::Of(first, frame_rate);
  if (const AVFrameSideData* profile = av_frame_get_side_data(&first, AV_FRAME_DATA_ICC_PROFILE)) {
    icc_profile.assign(profile->data, profile->data + profile->size);
  }
  hdr10_plus = av_frame_get_side_data(&first, AV_FRAME_DATA_DYNAMIC_HDR_PLUS) != nullptr;
  dolby_vision = dolby_vision || av_frame_get_side_data(&first, AV_FRAME_DATA_DOVI_RPU_BUFFER) != nullptr;
}

std::string IccProfileOf(const AVStream& video) {
  const std::span<const uint8_t> profile = SideDataOf(video, AV_PKT_DATA_ICC_PROFILE);
  return {profile.begin(), profile.end()};
}

void AddIccProfile(const std::string& icc_profile, AVStream& stream) {
  // One for grey or for inks would not describe the result.
  if (icc_profile.size() < 20 || icc_profile.substr(16, 4) != "RGB ") return;
  SetSideData(stream, AV_PKT_DATA_ICC_PROFILE, icc_profile.data(), icc_profile.size());
}

}  // namespace fovea
