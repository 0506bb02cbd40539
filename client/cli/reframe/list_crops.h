#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/cli/reframe/source_crops.h"

namespace fovea {

struct CropTask {
  std::vector<std::string> inputs;
  CropSettings settings;
  std::filesystem::path script;  // If set, a CropScript goes there. That takes a single input.
};

// Prints a row for each frame: those of the stills in their order, and then those of the other inputs. With a folder or
// several inputs, a last column names the input. It reports an input that fails and goes on to the next; the result is
// then false. An error means that nothing could be done.
absl::StatusOr<bool> ListCrops(const CropTask& task, const CommandContext& context);

}  // namespace fovea
