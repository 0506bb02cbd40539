// What every crop needs to know of a frame.
#pragma once

#include "src/gaze/analysis.h"
#include "src/reframe/scene.h"

namespace fovea {

// For Analysis::Measure(): the time, the shot changes, the contrast and the black bars.
CropScene MeasureCropCues(const FrameWork& work);

// For Analysis::Update(): the first density, and the widest faces.
void AddGazeAndFaces(const Prediction& prediction, CropScene& scene);

}  // namespace fovea
