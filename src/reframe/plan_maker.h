#pragma once

#include "src/reframe/director.h"
#include "src/reframe/plan_builder.h"
#include "src/reframe/poster.h"

namespace fovea {

// Makes the edit plan of a file from its scenes. Not thread-safe.
class PlanMaker {
 public:
  // The options must be valid.
  explicit PlanMaker(const DirectorOptions& options) : director_({options}), builder_(options) {}

  // Takes the frames in order. Now and then it plans up to a minute of them, which takes some tens of milliseconds.
  // Any frame but the first may lack a picture, and is then shown as the one before.
  void Add(const std::optional<CropScene>& scene);

  // The most memory that it holds now. It grows with the plan.
  int64_t bytes() const { return director_.most_bytes() + builder_.bytes(); }

  // After at least one frame. The plan has no fingerprint.
  EditPlan Finish();

 private:
  void Build(const std::vector<Direction>& directions);

  Director director_;
  PlanBuilder builder_;
  PosterPicker poster_;
};

// The plan of a single picture. It never zooms in, and shows the head of the picture's subject whole.
EditPlan PlanStill(const CropScene& scene, const DirectorOptions& options);

}  // namespace fovea
