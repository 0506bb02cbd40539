#pragma once

#include <vector>

#include "src/reframe/framing.h"
#include "src/reframe/scene.h"

namespace fovea::reframe {

// The gaze between two shares of the picture's length, from a scene's `gaze_across` or `gaze_down`.
float GazeBetween(const std::vector<float>& running, float from, float to);

// The window's score at each of its places: the share of the gaze inside it, with a bonus near its centre and a penalty
// for each face that its edge cuts. The penalty is `slice_cost`, plus more the more the face is looked at. A blank
// scene gives zeros.
std::vector<float> ScorePlaces(const CropScene& scene, const Framing& framing, float slice_cost);

}  // namespace fovea::reframe
