#pragma once

#include <optional>
#include <vector>

#include "fovea/gaze/pipeline.h"

namespace fovea {

// What the analyses of one frame offer to look at. `tracker` has just seen that frame. Of the remembered points, only
// the one with the index `only_point` counts, if that is set.
std::vector<GazeCandidate> GazeCandidates(const Prediction& prediction, const GazeTracker& tracker,
                                          std::optional<size_t> only_point);

}  // namespace fovea
