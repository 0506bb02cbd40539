#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/command_context.h"
#include "client/cli/datasets/dataset.h"

namespace fovea {

struct TrainFusionTask {
  std::vector<std::filesystem::path> datasets;
  DatasetOptions dataset_options;
  std::string name;
  std::vector<std::string> members;  // Empty for the server's choice.
  std::optional<double> shrinkage;
};

// Prints NAME@VERSION as its result. Any item that cannot be read fails the whole fit, and nothing is stored.
absl::Status TrainFusion(const TrainFusionTask& task, const CommandContext& context);

}  // namespace fovea
