#pragma once

#include <optional>
#include <string>

#include "src/media/libav/libav.h"

namespace fovea {

// The label of a video's first frame, by which an editor lines it up with other cameras and with sound.
struct Timecode {
  // From a track of its own, or from a tag. Nothing if there is none, or it is no time code.
  static std::optional<Timecode> Of(const AVFormatContext& container, const AVStream& video);
  // From inside the picture, as broadcasts and some camcorders have it. `rate` is the video's.
  static std::optional<Timecode> Of(const AVFrame& first, AVRational rate);

  // The muxer makes a track of it.
  void AddTo(AVStream& video) const;

  std::string start;  // As "01:02:03:04", or with ";" before the frames if it drops some.
  AVRational rate;    // At which it counts, whatever the times of the frames are.
};

}  // namespace fovea
