#pragma once

#include <string_view>

#include "src/media/libav/libav.h"

namespace fovea {

// A packet of HEVC with start codes, and in it the closed captions (AV_FRAME_DATA_A53_CC) of its picture, as ATSC A/53
// lays them out. libavcodec does this for x264, but before FFmpeg 6 not for x265.
Owned<AVPacket> WithClosedCaptions(const AVPacket& hevc, std::string_view captions);

}  // namespace fovea
