#pragma once

#include <functional>
#include <vector>

#include "client/cli/command_context.h"
#include "client/cli/input/inputs.h"
#include "client/cli/input/still_batch.h"
#include "src/render/thread_budget.h"

namespace fovea {

using SourceWork = std::function<absl::Status(const Source&, ThreadBudget)>;

// For work that needs only the prediction of a still, and not its pixels.
struct PredictionWork {
  const StillCall& call;
  std::function<absl::Status(const Source&, v1::Prediction)> use;
};

// Works on the stills side by side, and then on the other sources in turn. It reports one that fails and goes on,
// unless the server is gone; the result is then false. `encodes` tells whether the work writes video, which takes
// threads even beside a remote server. With `by_prediction`, that takes the place of `work` for each still that can go
// in a StillBatch.
bool ForEachSource(const std::vector<Source>& sources, const CommandContext& context, bool encodes,
                   const SourceWork& work, const PredictionWork* by_prediction = nullptr);

}  // namespace fovea
