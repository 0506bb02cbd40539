// Where results may go.
#pragma once

#include <filesystem>

#include <absl/status/status.h>

#include "client/cli/input/inputs.h"

namespace fovea {

absl::Status MakeFolder(const std::filesystem::path& folder);

// InvalidArgument if `result` is the very file that `input` reads: by any name, or as standard input ("-").
absl::Status CheckSparesInput(const std::filesystem::path& result, const std::filesystem::path& input);

}  // namespace fovea
