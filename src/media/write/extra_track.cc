#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include "src/media/tags/source_facts.h"
#include "src/media/tracks/aux_tracks.h"
#include "src/media/write/loss_report.h"

extern "C" {
#include <libavutil/parseutils.h>
}

namespace fovea {
namespace {

// Matroska has no count, but a tag with the track's length.
std::optional<double> FrameCountOf(const AVStream& stream) {
  if (stream.nb_frames > 0) return static_cast<double>(stream.nb_frames);
  int64_t length = 0;
  if (av_parse_time(&length, TagOf(stream.metadata, "duration").c_str(), /*duration=*/1) < 0) return std::nullopt;
  if (length > 0 && !(av_q2d(stream.avg_frame_rate) > 0)) return std::nullopt;
  return length == 0 ? 0 : static_cast<double>(length) * 1e-6 * av_q2d(stream.avg_frame_rate);
}

bool HasFewFrames(const AVStream& stream, const AVStream& video) {
  if (stream.nb_frames == 0 && video.nb_frames > 0) return true;
  const std::optional<double> frames = FrameCountOf(stream);
  return frames && (*frames < 1.5 || 4 * *frames <= FrameCountOf(video).value_or(0));
}

// A thumbnail, a preview, a motion photo's stills, or a layer such as depth.
bool IsCompanionOf(const AVStream& stream, const AVStream& video) {
  const AVCodecParameters &own = *stream.codecpar, &main = *video.codecpar;
  const bool small =
      int64_t{3} * own.width * own.height < int64_t{main.width} * main.height && std::min(own.width, own.height) < 720;
  const bool stills =
      own.codec_id != main.codec_id && (own.codec_id == AV_CODEC_ID_MJPEG || own.codec_id == AV_CODEC_ID_PNG);
  const bool layer = (stream.disposition & (AV_DISPOSITION_DEPENDENT | AV_DISPOSITION_STILL_IMAGE)) != 0 ||
                     !SideDataOf(stream, AV_PKT_DATA_DOVI_CONF).empty();
  const std::string label = absl::AsciiStrToLower(TitleTagOf(stream) + TagOf(stream.metadata, "handler_name"));
  const bool says_so = std::ranges::any_of(std::array{"depth", "disparity", "alpha", "preview", "thumb", "proxy"},
                                           [&](const char* word) { return absl::StrContains(label, word); });
  return small || HasFewFrames(stream, video) || stills || layer || says_so || own.codec_id == AV_CODEC_ID_NONE;
}

}  // namespace

std::optional<ExtraTrack> ExtraTrack::Of(const AVStream& stream, const Demuxer& demuxer) {
  const AVStream& video = demuxer.video();
  const AVCodecParameters& format = *stream.codecpar;
  const auto named = [&](const std::string& kind, bool second_video = false) {
    return ExtraTrack{fmt::format("track {} ({})", stream.index, kind), second_video};
  };
  if (!demuxer.GoesWithVideo(stream)) return named("of another programme or variant");
  if (&stream == &video || IsAuxTrack(stream)) return std::nullopt;
  if (format.codec_tag == MKTAG('t', 'm', 'c', 'd')) {
    if (Timecode::Of(demuxer.format(), video)) return std::nullopt;
    return named("time code, which FFmpeg cannot read from a pipe or if it is damaged");
  }
  if (format.codec_tag == MKTAG('t', 'e', 'x', 't') && demuxer.format().nb_chapters > 0) return std::nullopt;
  if (format.codec_type == AVMEDIA_TYPE_ATTACHMENT) return named("an attached file");
  if (format.codec_type != AVMEDIA_TYPE_VIDEO) return named(FormatName(format) + " data");
  if ((stream.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0) return named("cover art");
  if (IsCompanionOf(stream, video)) return named("a preview or another companion of the video");
  return named("a further video", /*second_video=*/true);
}

}  // namespace fovea
