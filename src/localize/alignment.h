// Laying the remembered pixels over the scene, through a round window of 20 samples across.
#pragma once

#include "fovea/localize/memory.h"
#include "src/localize/sampling.h"

namespace fovea::localize {

struct Alignment {
  Pose pose;         // Takes steps from the point, in the remembered gray view, to the scene's.
  float slopes = 0;  // How well the slopes agree, up to 1. Chance gives about 0.3 after fitting.
  float shades = 0;  // The correlation of the gray levels, which blur hardly lowers. Two flat windows agree.
};

// Improves the six numbers of `start` by at most `steps` steps of Gauss and Newton, allowing for brightness and
// contrast. The window's samples are `spacing` remembered pixels apart. Both scores are 0 if the fit runs wild.
Alignment Align(const Appearance& appearance, const Pyramid& scene, const Pose& start, float spacing, int steps);

// See RememberedPoint::texture().
float Texture(const Appearance& appearance);

}  // namespace fovea::localize
