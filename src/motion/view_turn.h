#pragma once

#include "src/motion/camera_motion.h"

namespace fovea {

// What the turn of a pan-tilt head did to the picture, from one frame to the next.
struct ViewTurn {
  Similarity motion;    // Takes a point of the earlier frame to the later one. None if the frames share too little.
  bool abrupt = false;  // It is further than the analyses of motion reach by themselves, or unknown.
};

// Reaches half of the picture each way. The frames have one size. Thread-safe.
ViewTurn MeasureViewTurn(const Frame& earlier, const Frame& later);

}  // namespace fovea
