#pragma once

#include <vector>

#include "fovea/reframe/framing.h"
#include "fovea/reframe/scene.h"

namespace fovea::reframe {

// How good a picture the window makes at each of its places: about the share of the gaze that it holds, a little more
// if that lies in its middle, and less for each face that its edge cuts through. A face wants `room` around it, as a
// share of its width. A blank scene gives zeros.
std::vector<float> WorthOfPlaces(const CropScene& scene, const Framing& framing, float room);

}  // namespace fovea::reframe
