// Where results may go.
#pragma once

#include <filesystem>
#include <vector>

#include "client/tools/console.h"
#include "client/tools/feeding/inputs.h"

namespace fovea {

absl::Status MakeFolder(const std::filesystem::path& folder);

// Makes the folder for the results, and names the sources whose own stem is taken.
absl::Status PrepareOutputs(const std::vector<Source>& sources, const std::filesystem::path& folder, Console& console);

// InvalidArgument if `result` is the very file that `input` reads: by any name, or as standard input ("-").
absl::Status CheckSparesInput(const std::filesystem::path& result, const std::filesystem::path& input);

}  // namespace fovea
