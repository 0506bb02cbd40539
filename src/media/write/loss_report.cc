#include "src/media/write/loss_report.h"

#include <algorithm>

#include <absl/strings/str_join.h>

#include "fovea/base/status.h"

namespace fovea {
namespace {

std::string DetailOfConversion(const AVCodecParameters& from, const AVCodecParameters& to) {
  if (from.codec_id == AV_CODEC_ID_DVB_TELETEXT) return ", with its first page of subtitles alone";
  if (to.codec_id == AV_CODEC_ID_MOV_TEXT) return ", which keeps no positions or fonts";
  const bool widened = from.ch_layout.nb_channels > 0 && to.ch_layout.nb_channels > from.ch_layout.nb_channels;
  return widened ? " in " + LayoutName(to.ch_layout) : "";
}

void NoteChanges(const AuxTrackWriter& track, std::vector<std::string>& notes) {
  const AVCodecParameters &from = *track.source().format, &to = track.format();
  const std::string name = track.source().Name();
  if (track.wrote_nothing()) {
    if (track.private_cues() == 0 && !track.is_undecodable())
      notes.push_back(name + " holds nothing that FFmpeg can read");
    return;
  }
  if (to.codec_id != from.codec_id) {
    notes.push_back(fmt::format("{} became {}{}", name, avcodec_get_name(to.codec_id), DetailOfConversion(from, to)));
  }
  if (from.ch_layout.order == AV_CHANNEL_ORDER_AMBISONIC) {
    notes.push_back(name + " keeps its channels, but is no longer marked as ambisonic");
  }
  if (std::optional<std::string> damage = track.Damage()) notes.push_back(*std::move(damage));
}

// For example, a phone's AAC track substitutes for its spatial sound.
bool Substitutes(const AuxTrackWriter& track, const AuxTrack& lost) {
  const std::string& language = track.source().language;
  return track.source().is_sound() && !track.is_undecodable() &&
         (language == lost.language || language.empty() || lost.language.empty());
}

absl::Status UnfitTrackError(const std::string& name, std::string_view reason) {
  return Error(absl::StatusCode::kFailedPrecondition,
               "{} cannot be kept: {}; TranscodeOptions::drop_unfit_tracks encodes without it", name, reason);
}

// A film may have dozens of fonts, and a camera as many tags.
std::string ShortList(std::span<const std::string> names) {
  constexpr size_t kMaxNames = 12;
  const std::string list = absl::StrJoin(names.first(std::min(names.size(), kMaxNames)), ", ");
  return names.size() > kMaxNames ? fmt::format("{} and {} more", list, names.size() - kMaxNames) : list;
}

}  // namespace

absl::Status LossReport::CheckAcceptable(std::span<const AuxTrackWriter> written,
                                         std::span<const ExtraTrack> extra) const {
  for (const LostTrack& lost : lost_) {
    const auto substitutes = [&](const AuxTrackWriter& track) { return Substitutes(track, *lost.track); };
    if (lost.track->is_sound() && std::ranges::none_of(written, substitutes)) {
      return UnfitTrackError(lost.track->Name(), lost.reason);
    }
  }
  const auto video = std::ranges::find_if(extra, &ExtraTrack::second_video);
  return video == extra.end() ? absl::OkStatus() : UnfitTrackError(video->name, "a result holds one video");
}

std::vector<std::string> LossReport::Notes(std::span<const AuxTrackWriter> written,
                                           std::span<const ExtraTrack> extra) const {
  std::vector<std::string> notes;
  std::vector<std::string> withheld;
  for (const AuxTrackWriter& track : written) {
    NoteChanges(track, notes);
    if (track.private_cues() == 0) continue;
    const std::string name = track.source().Name();
    withheld.push_back(track.wrote_nothing() ? name : fmt::format("{} cues of {}", track.private_cues(), name));
  }
  for (const LostTrack& lost : lost_)
    notes.push_back(fmt::format("{} is left out: {}", lost.track->Name(), lost.reason));

  std::vector<std::string> extra_names;
  for (const ExtraTrack& track : extra) extra_names.push_back(track.name);
  if (!extra.empty()) notes.push_back(ShortList(extra_names) + (extra.size() == 1 ? " is left out" : " are left out"));

  withheld.insert(withheld.end(), withheld_.begin(), withheld_.end());
  if (!withheld.empty()) {
    notes.push_back(
        fmt::format("left out, since they may reveal a location, a device or an owner: {}; "
                    "TranscodeOptions::keep_private_tags keeps them",
                    ShortList(withheld)));
  }
  return notes;
}

}  // namespace fovea
