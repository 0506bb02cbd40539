#pragma once

#include <functional>
#include <string_view>

#include "src/media/write/writer.h"

namespace fovea {

using ByteSink = std::function<absl::Status(std::string_view)>;

// Writes H.264 in Matroska for a player at the other end of a pipe, without sound. Nothing is held back: when Write()
// returns, `sink` has had all of that picture. An error of the sink comes back as it is.
std::unique_ptr<VideoWriter> MakeStreamWriter(ByteSink sink);

}  // namespace fovea
