#pragma once

#include <functional>
#include <vector>

#include "client/tools/feeding/inputs.h"
#include "client/tools/thread_plan.h"
#include "client/tools/workspace.h"

namespace fovea {

using SourceWork = std::function<absl::Status(const Source&, ThreadPlan)>;

// Works on the stills side by side, and then on the other sources in turn. It reports one that fails and goes on; the
// result is then false. `encodes` tells whether the work writes video, which takes threads even beside a remote server.
bool ForEachSource(const std::vector<Source>& sources, const Workspace& workspace, bool encodes,
                   const SourceWork& work);

}  // namespace fovea
