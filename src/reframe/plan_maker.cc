#include "src/reframe/plan_maker.h"

namespace fovea {

void PlanMaker::Add(const std::optional<CropScene>& scene) {
  scene ? poster_.Add(*scene) : poster_.Skip();
  Build(director_.Add(scene));
}

EditPlan PlanMaker::Finish() {
  Build(director_.Finish());
  EditPlan plan = builder_.Finish();
  plan.poster_frame = poster_.Pick(plan);
  return plan;
}

void PlanMaker::Build(const std::vector<Direction>& directions) {
  for (const Direction& direction : directions) builder_.Add(direction);
}

EditPlan PlanStill(const CropScene& scene, const DirectorOptions& options) {
  PlanBuilder builder(options);
  builder.Add(DirectStill(scene, {options}));
  return builder.Finish();
}

}  // namespace fovea
