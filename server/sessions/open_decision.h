#pragma once

#include <optional>

#include "fovea/gaze/pipeline.h"
#include "fovea/v1/decision.pb.h"
#include "server/models/catalogue.h"
#include "server/models/model_pins.h"

namespace fovea {

// How a stream decides where to look, and for which head.
class OpenDecision {
 public:
  // For a stream that looks for `points` remembered points.
  static absl::StatusOr<OpenDecision> Create(const v1::DecisionOptions& options, size_t points,
                                             const Catalogue& catalogue, ModelPins& pins);

  // A still without a head's state counts as from a fixed camera.
  void AddTo(Pipeline& pipeline, bool headless_still) const;

 private:
  std::optional<size_t> target_;
  std::optional<SaccadeController> controller_;
  bool fixed_camera_ = false;
};

}  // namespace fovea
