#pragma once

#include <vector>

#include "src/reframe/framing.h"
#include "src/reframe/scene.h"

namespace fovea::reframe {

// The gaze between two shares of the picture's length, from a scene's `gaze_across` or `gaze_down`.
float GazeBetween(const std::vector<float>& running, float from, float to);

// How good a picture the window makes at each of its places: about the share of the gaze that it holds, a little more
// if that lies in its middle, and less for each face that its edge cuts through, the more so the more it is looked at.
// `slice_cost` is for a face that nobody looks at. A blank scene gives zeros.
std::vector<float> WorthOfPlaces(const CropScene& scene, const Framing& framing, float slice_cost);

}  // namespace fovea::reframe
