#pragma once

#include <span>

#include "src/reframe/scene.h"

namespace fovea {

struct Talker {
  cv::Rect2f face;
  float talk;  // A logarithm of how much the mouth moves.
};

// People look at whoever talks, but a density is too coarse to see a mouth. This redistributes the gaze among these
// faces by their mouths' movement. Their total and the rest of the picture do not change.
void FavourTalkers(std::span<const Talker> talkers, CropScene& scene);

}  // namespace fovea
