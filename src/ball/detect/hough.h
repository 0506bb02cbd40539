#pragma once

#include "src/ball/detect/colour_planes.h"
#include "src/ball/detect/oval.h"

namespace fovea {

struct Rim {
  Oval oval;
  float support = 0;  // The share of the outline that has an edge along it.
};

// Canny edges and a Hough vote for circles, in a small patch that is stretched so that `guess` is round. So a blurred
// or squashed ball is a circle too, and any size costs the same. It looks up to half a radius away, and for radii
// within a quarter. `contrast` is how much the ball is expected to differ from its surroundings.
Rim FindRim(const ColourPlanes& picture, const Oval& guess, float contrast);

}  // namespace fovea
