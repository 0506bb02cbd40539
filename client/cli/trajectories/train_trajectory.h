#pragma once

#include <string>
#include <vector>

#include "client/cli/command_context.h"
#include "fovea/v1/trajectory_service.pb.h"
#include "src/table/track_table.h"

namespace fovea {

struct TrainTrajectoryTask {
  std::vector<std::string> data;  // Tables of tracks, videos, or folders of either.
  v1::TrajectoryServiceTrainRequest::Open open;
  TrackTableOptions tables;
};

// Stores a version, and prints its name.
absl::Status TrainTrajectory(const TrainTrajectoryTask& task, const CommandContext& context);

}  // namespace fovea
