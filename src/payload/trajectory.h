// Trajectory models and measured positions, on the wire and in the store.
#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "fovea/trajectory/anticipation.h"
#include "fovea/v1/trajectory_service.pb.h"
#include "src/trajectory/model.h"

namespace fovea {

inline constexpr int kMostSamplesInBatch = 4096;

v1::TrajectorySpace ToProto(Space space);
absl::StatusOr<Space> FromProto(v1::TrajectorySpace space);
absl::StatusOr<TrajectoryMethod> FromProto(v1::TrajectoryMethod method);

absl::StatusOr<std::vector<BallSample>> FromProto(const v1::BallSamples& batch);

v1::TrajectoryModel ToProto(const TrajectoryModel& model);
// Refuses one that could not be served.
absl::StatusOr<TrajectoryModel> FromProto(const v1::TrajectoryModel& proto);

}  // namespace fovea
