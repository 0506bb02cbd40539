#pragma once

#include <string>

#include "client/cli/drawing/overlay.h"
#include "fovea/v1/gaze_service.pb.h"

namespace fovea {

// Such as "face".
std::string ReasonName(v1::GazeReason reason);

// All that an overlay shows of a prediction. `density` is its map, and may be empty.
OverlayMarks MarksOf(const v1::Prediction& prediction, const Map& density);

// The ball and its trail in white, the forecast and its ellipse in yellow, the bounce point as a red cross and the
// anticipatory gaze as a cyan diamond.
void AddBallMarks(const v1::Ball& ball, cv::Size display_size, OverlayMarks& marks);

}  // namespace fovea
