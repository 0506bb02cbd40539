#pragma once

#include <filesystem>
#include <string>

#include "client/cli/command_context.h"
#include "fovea/v1/trajectory_service.pb.h"
#include "src/table/track_table.h"

namespace fovea {

struct AnticipateTask {
  std::string input;  // A table of tracks, or anything that MediaReader opens.
  v1::AnticipateRequest::Open open;
  TrackTableOptions tables;
  // Each is optional.
  std::filesystem::path gaze;
  std::filesystem::path index;
  std::filesystem::path overlay;
};

// Prints a row for each sample, or for each ball that is found.
absl::Status Anticipate(const AnticipateTask& task, const CommandContext& context);

}  // namespace fovea
