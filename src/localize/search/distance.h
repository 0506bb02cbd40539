#pragma once

#include "src/localize/search/verification.h"

namespace fovea::localize {

// The paper's matching: the brightest place of the distance image.
Verdict NearestResponse(const Appearance& appearance, const Scene& scene);

}  // namespace fovea::localize
