#pragma once

#include <string>
#include <vector>

#include "client/tools/workspace.h"
#include "fovea/table/track_table.h"
#include "fovea/v1/trajectory_service.pb.h"

namespace fovea {

struct TrainTrajectoryTask {
  std::vector<std::string> data;  // Tables of tracks, videos, or folders of either.
  v1::TrajectoryServiceTrainRequest::Open open;
  TrackTableOptions tables;
};

// Stores a version, and prints its name.
absl::Status TrainTrajectory(const TrainTrajectoryTask& task, const Workspace& workspace);

}  // namespace fovea
