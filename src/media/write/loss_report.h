#pragma once

#include <span>

#include "src/media/tracks/aux_track_writer.h"
#include "src/media/tracks/extra_track.h"

namespace fovea {

// What a transcoded video lacks of its source, and whether that is too much.
class LossReport {
 public:
  // `track` must outlive this object.
  void Lose(const AuxTrack& track, std::string_view reason) { lost_.push_back({&track, std::string(reason)}); }

  // Something that is left out as private.
  void Withhold(std::string name) { withheld_.push_back(std::move(name)); }

  // FailedPrecondition for a second video, and for a sound for which none of the `written` tracks stands in.
  absl::Status Refusal(std::span<const AuxTrackWriter> written, std::span<const ExtraTrack> extra) const;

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
