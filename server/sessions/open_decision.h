#pragma once

#include <string>

#include "fovea/gaze/pipeline.h"
#include "fovea/v1/decision.pb.h"
#include "server/models/catalogue.h"

namespace fovea {

// Sets up the decisions of a pipeline that looks for `points` remembered points. Returns the motor map that it has
// pinned, as name@version, or an empty string.
absl::StatusOr<std::string> OpenDecision(const v1::DecisionOptions& options, size_t points, const Catalogue& catalogue,
                                         Pipeline& pipeline);

}  // namespace fovea
