// Reads the payload of each kind of stored model. A payload with fields that this build does not know is refused.
#pragma once

#include <string_view>
#include <vector>

#include "fovea/fusion/fusion.h"
#include "fovea/v1/points.pb.h"
#include "src/face/rank_order.h"
#include "src/saccade/motor_map.h"
#include "src/trajectory/model.h"

namespace fovea {

absl::StatusOr<Fusion> ParseFusion(std::string_view payload);
absl::StatusOr<v1::RememberedPoints> ParseStoredPoints(std::string_view payload);
absl::StatusOr<MotorMap> ParseMotorMap(std::string_view payload);
absl::StatusOr<RankOrderModel> ParseRankOrder(std::string_view payload);
absl::StatusOr<TrajectoryModel> ParseTrajectoryModel(std::string_view payload);

}  // namespace fovea
