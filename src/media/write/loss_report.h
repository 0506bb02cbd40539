#pragma once

#include <optional>
#include <span>
#include <string>

#include "src/media/read/demuxer.h"
#include "src/media/tracks/aux_track_writer.h"

namespace fovea {

// What a source holds beside its main video and its aux tracks, and a result does not.
struct ExtraTrack {
  // Nothing for a track whose content is carried in another way, as time code and chapters are.
  static std::optional<ExtraTrack> Of(const AVStream& stream, const Demuxer& demuxer);

  std::string name;           // As "track 2 (cover art)".
  bool second_video = false;  // One that people would watch, unlike a preview or a map of depth.
};

// What a transcoded video lacks of its source, and whether that is too much.
class LossReport {
 public:
  // `track` must outlive this object.
  void AddLost(const AuxTrack& track, std::string_view reason) { lost_.push_back({&track, std::string(reason)}); }

  // Something that is left out as private.
  void Withhold(std::string name) { withheld_.push_back(std::move(name)); }

  // FailedPrecondition for a second video, and for a lost sound that none of the `written` tracks replaces.
  absl::Status CheckAcceptable(std::span<const AuxTrackWriter> written, std::span<const ExtraTrack> extra) const;

  // Lines for the user on all that was converted or left out, once the tracks have ended.
  std::vector<std::string> Notes(std::span<const AuxTrackWriter> written, std::span<const ExtraTrack> extra) const;

 private:
  struct LostTrack {
    const AuxTrack* track;
    std::string reason;
  };

  std::vector<LostTrack> lost_;
  std::vector<std::string> withheld_;
};

}  // namespace fovea
