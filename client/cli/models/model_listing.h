// What `fovea models` prints.
#pragma once

#include <string>

#include "client/cli/command_context.h"

namespace fovea {

// CSV tables.
absl::Status PrintModels(const CommandContext& context);
absl::Status PrintVersions(const CommandContext& context, const std::string& name);

// One version, in words.
absl::Status PrintVersion(const CommandContext& context, const std::string& reference);

}  // namespace fovea
