// What a line of text is there for, judged by its place, size and steadiness. It is not read.
#pragma once

#include "src/reframe/scene.h"

namespace fovea::reframe {

// Sets the role of each of the scene's lines.
void AssignTextRoles(CropScene& scene);

}  // namespace fovea::reframe
