#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/cli/command_context.h"
#include "src/table/csv/table_reader.h"

namespace fovea {

struct TrainFacesTask {
  std::vector<std::string> data;  // Folders or tables.
  std::string name;
  TableOptions table_options;
};

// Trains a rank-order model on the labelled faces, stores it and prints its version. It says which faces it left out.
absl::Status TrainFaces(const TrainFacesTask& task, const CommandContext& context);

}  // namespace fovea
