#pragma once

#include <vector>

#include <opencv2/core/types.hpp>

#include "fovea/trajectory/anticipation.h"

namespace fovea {

// A ball in one frame. All is in that frame's displayed pixels, and motion is relative to the scene, not the camera.
struct TrackedBall {
  Anticipation anticipation;
  std::vector<cv::Point2f> trail;  // Its positions in the last second, oldest first.
};

}  // namespace fovea
