#pragma once

#include "src/gaze/analysis.h"
#include "src/reframe/scene.h"

namespace fovea {

// Fills Prediction::crop_scene, from the first density, the faces, who talks, and the black bars.
class CropCueAnalysis : public Analysis {
 public:
  void Measure(FrameWork& work, std::any& own) const override;
  void Update(FrameWork& work, std::any& own) override;
};

}  // namespace fovea
