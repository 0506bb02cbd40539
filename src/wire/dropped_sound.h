#pragma once

#include "fovea/v1/frame.pb.h"

namespace fovea {

// Puts before the sound of `frame` what it should hear of `earlier`, which a dropped frame brought. So it gains at most
// about kSoundSpan. Pieces that are bad, or that differ in their rate or channels, are not joined.
void PrependSound(const v1::Sound& earlier, v1::Frame& frame);

}  // namespace fovea
