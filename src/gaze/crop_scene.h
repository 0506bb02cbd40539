#pragma once

#include "fovea/gaze/pipeline.h"
#include "src/reframe/scene.h"

namespace fovea {

// From the prediction of a pipeline that has a density, faces and the cues for a crop.
CropScene SceneToCrop(const Prediction& prediction, double seconds);

}  // namespace fovea
