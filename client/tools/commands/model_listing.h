// What `fovea models` prints.
#pragma once

#include <string>

#include "client/tools/workspace.h"

namespace fovea {

// CSV tables.
absl::Status PrintModels(const Workspace& workspace);
absl::Status PrintVersions(const Workspace& workspace, const std::string& name);

// One version, in words.
absl::Status PrintVersion(const Workspace& workspace, const std::string& reference);

}  // namespace fovea
