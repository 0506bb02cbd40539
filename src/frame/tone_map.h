#pragma once

#include "fovea/frame/picture.h"

namespace fovea {

// Turns HLG or PQ with the primaries of BT.2020 into SDR with those of BT.709, in place. The curve is fixed, so the
// result does not flicker: light up to half of the reference white (203 cd/m2, BT.2408) is kept and the rest rolls off.
void ToneMap(Transfer transfer, cv::Mat3b& bgr);

}  // namespace fovea
