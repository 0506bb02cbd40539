// Which of a container's tracks a player would play.
#pragma once

#include "src/media/read/container.h"

namespace fovea {

// Null if there is none. libav's own choice would take cover art, or a motion photo's stills, for the video.
AVStream* MainVideo(const Container& container);

// The best sound that goes with `video`, which may be null; if possible, one that can be decoded.
AVStream* MainSound(AVFormatContext& format, const AVStream* video);

// False if `other` belongs only to other programmes of a broadcast, or to other variants of a playlist.
bool SharesProgram(const AVFormatContext& format, const AVStream& video, const AVStream& other);

}  // namespace fovea
