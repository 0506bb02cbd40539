#include <array>
#include <cmath>

#include "src/media/libav/log_listener.h"
#include "src/media/tags/source_facts.h"
#include "src/media/tracks/aux_tracks.h"

extern "C" {
#include <libavutil/timecode.h>
}

namespace fovea {
namespace {

// Whether `start` is a label that a count at this rate gives.
bool CountsAt(const std::string& start, AVRational rate) {
  const LogListener quiet;
  AVTimecode parsed{};
  std::array<char, AV_TIMECODE_STR_SIZE> again{};
  if (av_timecode_init_from_string(&parsed, rate, start.c_str(), nullptr) < 0) return false;
  // The text may differ in leading zeros, and in its mark for dropped frames.
  return std::string_view(av_timecode_make_string(&parsed, again.data(), 0)).ends_with(start.substr(start.size() - 2));
}

// A video's mean rate may be any number, so the nearest usual one at which the label exists is taken.
std::optional<Timecode> AtUsualRate(const std::string& start, AVRational rate) {
  constexpr std::array<AVRational, 16> kUsualRates = {{{24'000, 1001},
                                                       {24, 1},
                                                       {25, 1},
                                                       {30'000, 1001},
                                                       {30, 1},
                                                       {48'000, 1001},
                                                       {48, 1},
                                                       {50, 1},
                                                       {60'000, 1001},
                                                       {60, 1},
                                                       {100, 1},
                                                       {120'000, 1001},
                                                       {120, 1},
                                                       {200, 1},
                                                       {240'000, 1001},
                                                       {240, 1}}};
  if (start.size() < 2) return std::nullopt;
  if (rate.den == 1 && rate.num > 0 && rate.num <= 240 && CountsAt(start, rate)) return Timecode{start, rate};
  const double wanted = av_q2d(rate) > 0 ? av_q2d(rate) : 25;
  std::optional<Timecode> nearest;
  for (const AVRational usual : kUsualRates) {
    if (!CountsAt(start, usual)) continue;
    if (!nearest || std::abs(av_q2d(usual) - wanted) < std::abs(av_q2d(nearest->rate) - wanted))
      nearest = {start, usual};
  }
  return nearest;
}

}  // namespace

std::optional<Timecode> Timecode::Of(const AVFormatContext& container, const AVStream& video) {
  for (const AVStream* stream : std::span(container.streams, container.nb_streams)) {
    if (stream->codecpar->codec_tag != MKTAG('t', 'm', 'c', 'd')) continue;
    if (auto found = AtUsualRate(TagOf(stream->metadata, "timecode"), stream->avg_frame_rate)) return found;
  }
  const AVRational rate = video.avg_frame_rate.num > 0 ? video.avg_frame_rate : video.r_frame_rate;
  for (const AVDictionary* tags : {video.metadata, container.metadata}) {
    if (auto found = AtUsualRate(TagOf(tags, "timecode"), rate)) return found;
  }
  for (const AVStream* stream : std::span(container.streams, container.nb_streams)) {  // Sony's rtmd has one.
    if (auto found = AtUsualRate(TagOf(stream->metadata, "timecode"), rate)) return found;
  }
  return std::nullopt;
}

std::optional<Timecode> Timecode::Of(const AVFrame& first, AVRational rate) {
  const std::string start = TagOf(first.metadata, "timecode");
  // MPEG-2 must have one, so zero stands for none.
  return start.find_first_not_of("0:;") == std::string::npos ? std::nullopt : AtUsualRate(start, rate);
}

void Timecode::AddTo(AVStream& video) const {
  video.avg_frame_rate = rate;
  av_dict_set(&video.metadata, "timecode", start.c_str(), 0);
}

}  // namespace fovea
