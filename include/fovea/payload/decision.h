#pragma once

#include "fovea/gaze/decider.h"
#include "fovea/saccade/controller.h"
#include "fovea/v1/decision.pb.h"

namespace fovea {

v1::GazeDecision ToProto(const GazeDecision& decision, const std::optional<absl::StatusOr<Decision>>& saccade);

}  // namespace fovea
