#pragma once

#include <optional>
#include <string>

#include "src/media/read/demuxer.h"

namespace fovea {

// What a source holds beside its main video and its side tracks, and a result does not.
struct ExtraTrack {
  // Nothing for a track whose content is carried in another way, as time code and chapters are.
  static std::optional<ExtraTrack> Of(const AVStream& stream, const Demuxer& demuxer);

  std::string name;           // As "track 2 (cover art)".
  bool second_video = false;  // One that people would watch, unlike a preview or a map of depth.
};

}  // namespace fovea
