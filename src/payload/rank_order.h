#pragma once

#include "fovea/v1/face_service.pb.h"
#include "src/face/rank_order.h"

namespace fovea {

v1::RankOrderModel ToProto(const RankOrderModel& model);
absl::StatusOr<RankOrderModel> FromProto(const v1::RankOrderModel& model);

// The model that is compiled in, from models/rank-order.txtpb.
const v1::RankOrderModel& BuiltInRankOrder();

v1::FiringMap ToProto(const FiringMap& map);
absl::StatusOr<FiringMap> FromProto(const v1::FiringMap& map);

}  // namespace fovea
