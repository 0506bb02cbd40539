#pragma once

#include <map>

#include "src/gaze/analysis.h"
#include "src/gaze/subject_follower.h"
#include "src/reframe/scene.h"

namespace fovea {

// Fills all of Prediction::crop_scene, from the first density, the faces, the balls, the text and the pixels.
class SceneAnalysis final : public Analysis {
 public:
  explicit SceneAnalysis(NamedSubjects named) : follower_(std::move(named)) {}

  AnalysisNeeds needs() const override { return {.state_bytes = SubjectFollower::kMaxBytes}; }
  std::any Plan(const FrameWork& work) override;
  void Measure(FrameWork& work, std::any& own) const override;
  void Update(FrameWork& work, std::any& own) override;

 private:
  void RepeatLastLook(CropScene& scene) const;
  void AddLines(const FrameWork& work, CropScene& scene) const;

  SubjectFollower follower_;
  std::shared_ptr<const CropScene> last_;  // Null at the start of a shot.
  double last_look_ = 0;                   // In seconds. It belongs to Plan().
};

}  // namespace fovea
