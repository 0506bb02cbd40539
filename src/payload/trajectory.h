// Balls, their measured positions and trajectory models, to and from the API's messages.
#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "fovea/trajectory/anticipation.h"
#include "fovea/v1/ball.pb.h"
#include "fovea/v1/trajectory_service.pb.h"
#include "src/trajectory/anticipator.h"
#include "src/trajectory/model.h"

namespace fovea {

v1::BallVector ToProto(const Vec3& vector);
inline Vec3 FromProto(const v1::BallVector& vector) { return {vector.x(), vector.y(), vector.z()}; }

v1::BallLook ToProto(const BallLook& look);
absl::StatusOr<BallLook> FromProto(const v1::BallLook& look);

void Fill(const Anticipation& anticipation, v1::Ball& ball);  // In place, so that a batch can lie in an arena.

// All but the model, in pixels. Anticipator::Create() checks them.
AnticipatorOptions FromProto(const v1::ForecastOptions& options);

inline constexpr int kMaxSamplesInBatch = 4096;

v1::TrajectorySpace ToProto(Space space);
absl::StatusOr<Space> FromProto(v1::TrajectorySpace space);
absl::StatusOr<TrajectoryMethod> FromProto(v1::TrajectoryMethod method);

absl::StatusOr<std::vector<BallSample>> FromProto(const v1::BallSamples& batch);

v1::TrajectoryModel ToProto(const TrajectoryModel& model);
// Refuses one that could not be served.
absl::StatusOr<TrajectoryModel> FromProto(const v1::TrajectoryModel& proto);

}  // namespace fovea
