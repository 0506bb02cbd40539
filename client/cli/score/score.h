#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/cli/command_context.h"
#include "client/cli/datasets/dataset.h"
#include "fovea/v1/scoring.pb.h"

namespace fovea {

struct ScoreTask {
  std::filesystem::path dataset;
  DatasetOptions dataset_options;
  v1::ScoreOptions options;
  std::vector<std::string> labels;  // For the rows of the table: the server's models, the outside ones, then "human".
  std::vector<std::filesystem::path> outside_paths;

  // Each is written if it is named.
  std::filesystem::path report;
  std::filesystem::path frames;
  std::filesystem::path intervals;
};

// Prints the table of scores as a result, and what it measures as messages.
absl::Status Score(const ScoreTask& task, const CommandContext& context);

}  // namespace fovea
