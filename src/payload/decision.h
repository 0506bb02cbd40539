#pragma once

#include "fovea/saccade/controller.h"
#include "fovea/v1/decision.pb.h"
#include "src/gaze/decider.h"

namespace fovea {

v1::GazeDecision ToProto(const GazeDecision& decision, const std::optional<absl::StatusOr<SaccadeDecision>>& saccade);

}  // namespace fovea
