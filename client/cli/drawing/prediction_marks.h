#pragma once

#include <string>

#include "client/cli/drawing/overlay.h"
#include "fovea/v1/gaze_service.pb.h"

namespace fovea {

// Such as "face".
std::string ReasonInWords(v1::GazeReason reason);

// All that an overlay shows of a prediction. `density` is its map, and may be empty.
OverlayMarks MarksOf(const v1::Prediction& prediction, const Map& density);

}  // namespace fovea
