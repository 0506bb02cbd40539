// Checking a place against the point's surroundings, through windows of several sizes.
#pragma once

#include "src/localize/search/alignment.h"

namespace fovea::localize {

struct Verdict {
  Pose pose;
  float confidence = 0;
  float support = 0;  // Over all windows. It tells the true place from a look-alike that is as good close up.
};

// Aligns from coarse to fine, starting with the window whose samples are about `spacing` remembered pixels apart.
// A place that the first window rules out costs little.
Verdict Verify(const Appearance& appearance, const Scene& scene, const Pose& start, float spacing);

}  // namespace fovea::localize
