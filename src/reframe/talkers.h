#pragma once

#include <span>

#include "src/reframe/scene.h"

namespace fovea {

struct Talker {
  cv::Rect2f face;
  float talk;  // A logarithm of how much the mouth moves.
};

// People look at whoever talks, but a density is too coarse to see a mouth. This shares out again the gaze that lies on
// these faces, and leaves their total and the rest of the picture as they are.
void FavourTalkers(std::span<const Talker> talkers, CropScene& scene);

}  // namespace fovea
