#pragma once

#include <filesystem>

#include "client/cli/command_context.h"
#include "client/head/simulation.h"

namespace fovea {

struct SaccadeTask {
  std::string scene;
  SimulationOptions simulation;
  uint32_t runs = 0;
  uint32_t every = 1;              // Runs between the rows of the curve.
  std::filesystem::path pictures;  // A folder; empty for none.
};

// Prints the learning curve, and stores the map if it has a name. An interrupt stores nothing.
absl::Status SimulateSaccades(const SaccadeTask& task, const CommandContext& context);

}  // namespace fovea
