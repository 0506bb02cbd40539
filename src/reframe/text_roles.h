// What a line of text is there for, judged by its place, size and steadiness. It is not read.
#pragma once

#include <vector>

#include "src/reframe/scene.h"

namespace fovea::reframe {

enum class TextRole {
  kSign,  // Part of what was filmed.
  kLogo,  // Or a clock, or a score.
  kTicker,
  kCaption,  // Laid over the top or the bottom of the picture.
  kTitle,    // Laid over its middle.
  kSlide,    // The picture is a page of text.
};

// One for each of the scene's lines.
std::vector<TextRole> RolesOfLines(const CropScene& scene);

}  // namespace fovea::reframe
