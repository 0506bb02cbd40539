#pragma once

#include <filesystem>
#include <functional>

#include "client/cli/command_context.h"
#include "client/cli/datasets/dataset.h"
#include "fovea/v1/scoring.pb.h"

namespace fovea {

struct ScoreOutcome {
  std::vector<std::string> models;  // As the server names them.
  v1::ScoreSummary summary;
};

// Takes a dataset through the Score stream, with a progress bar. `outside_paths` say where the maps of each outside
// model are. `on_frame` is called for each scored frame. Any error ends it, since a mean without some items would
// mislead.
absl::StatusOr<ScoreOutcome> ScoreDataset(const Dataset& dataset, const v1::ScoreOptions& options,
                                          const std::vector<std::filesystem::path>& outside_paths,
                                          const CommandContext& context,
                                          const std::function<absl::Status(const v1::FrameScores&)>& on_frame);

}  // namespace fovea
