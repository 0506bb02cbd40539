// Laying the remembered pixels over the scene.
#pragma once

#include "fovea/localize/memory.h"
#include "src/localize/sampling.h"

namespace fovea::localize {

struct Alignment {
  Pose pose;         // Takes steps from the point, in the remembered gray view, to the scene's.
  float slopes = 0;  // See SlopeLikeness() and ShadeLikeness().
  float shades = 0;
  float core_shades = 0;  // See CoreLikeness(). Only if asked for.
};

// Improves the six numbers of `start` by at most `steps` steps of Gauss and Newton, allowing for brightness and
// contrast. The window's samples are `spacing` remembered pixels apart. Both scores are 0 if the fit runs wild.
Alignment Align(const Appearance& appearance, const Pyramid& scene, const Pose& start, float spacing, int steps,
                bool with_core);

}  // namespace fovea::localize
