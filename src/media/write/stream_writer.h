#pragma once

#include "src/media/still/png_writer.h"
#include "src/media/write/writer.h"

namespace fovea {

// Writes H.264 in Matroska for a player at the other end of a pipe, without sound. Nothing is held back: when Write()
// returns, `sink` has had all of that picture. An error of the sink comes back as it is.
std::unique_ptr<VideoWriter> MakeStreamWriter(ByteSink sink);

}  // namespace fovea
