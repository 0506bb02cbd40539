#pragma once

#include <string>
#include <vector>

#include "fovea/base/time.h"

namespace fovea {

struct VideoPacket {
  std::string bytes;
  Timestamp time{};  // Of display, as the container has it.
  bool key = false;
};

struct PacketClip {
  std::string extradata;
  std::vector<VideoPacket> packets;  // In decoding order.
};

// The packets of a clip's video stream. Throws if the clip cannot be read.
PacketClip DemuxClip(const std::string& path);

}  // namespace fovea
