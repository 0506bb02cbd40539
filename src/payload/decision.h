#pragma once

#include "fovea/v1/decision.pb.h"
#include "src/gaze/decider.h"
#include "src/saccade/controller.h"

namespace fovea {

v1::GazeDecision ToProto(const GazeDecision& decision, const std::optional<absl::StatusOr<SaccadeDecision>>& saccade);

}  // namespace fovea
