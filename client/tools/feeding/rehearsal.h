#pragma once

#include <functional>

#include "client/tools/feeding/inputs.h"
#include "client/tools/feeding/still_call.h"
#include "client/tools/workspace.h"

namespace fovea {

// Calls `open`. A large photo takes one thread so long to decode that a spare one can meanwhile send a stand-in of the
// same shape, for which the server in this process compiles most of the networks that the photo needs.
void RehearseWhile(const Source& source, const StillCall& call, const Workspace& workspace,
                   const std::function<void()>& open);

}  // namespace fovea
