#pragma once

#include "client/cli/drawing/overlay.h"
#include "fovea/v1/ball.pb.h"

namespace fovea {

// The ball and its trail in white, the forecast and its ellipse in yellow, the bounce point as a red cross and the
// anticipatory gaze as a cyan diamond.
void AddBallMarks(const v1::Ball& ball, cv::Size display_size, OverlayMarks& marks);

}  // namespace fovea
