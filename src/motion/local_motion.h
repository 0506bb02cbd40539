#pragma once

#include "fovea/frame/frame.h"
#include "fovea/frame/map.h"

namespace fovea {

// The motion between two frames, on the grid of View::k88. Lengths are in its cells.
struct LocalMotion {
  cv::Mat2f origin;  // Where each cell's content was in the earlier frame.
  Map speed;         // How far it moved, apart from the camera's own motion. It saturates at about one cell.
  Map change;        // The mean change of gray level, apart from the camera's motion and from noise.
  Map strain;  // The change that no local shift explains, over the contrast: lips that move, not a head that nods.
  Map screen_speed;  // As `speed`, but with the camera's motion.
  Map held;          // 1 where the camera follows the content, -1 where that passes by, and 0 if the camera rests.
  cv::Point2f pan;   // How far the background moved at the picture's centre.
};

// The frames have one size. Thread-safe.
LocalMotion MeasureLocalMotion(const Frame& earlier, const Frame& later);

}  // namespace fovea
