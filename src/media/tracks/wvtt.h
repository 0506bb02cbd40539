#pragma once

#include "src/media/libav/libav.h"

namespace fovea {

// An MP4 keeps WebVTT in boxes (ISO/IEC 14496-30). This gives a sample's text alone, one cue below the other, as
// libav's decoder wants it. A sample that only fills a pause gives an empty packet.
Owned<AVPacket> UnwrapWvtt(const AVPacket& sample);

}  // namespace fovea
