#include "src/models/stored_payloads.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "fovea/base/status.h"
#include "src/models/model_kinds.h"
#include "src/payload/fusion.h"
#include "src/payload/rank_order.h"
#include "src/payload/trajectory.h"
#include "src/wire/field_count.h"
#include "src/wire/motor_map.h"

namespace fovea {
namespace {

// Messages call the model a `what`. Parsed, a payload can take many times its size; hence the two limits.
template <typename Proto>
absl::StatusOr<Proto> ParsePayload(std::string_view payload, size_t max_bytes, std::string_view what) {
  constexpr int64_t kMaxFields = 1'000'000;
  Proto model;
  google::protobuf::io::ArrayInputStream bytes(payload.data(), static_cast<int>(payload.size()));
  if (payload.size() > max_bytes || CountFields(bytes, *Proto::descriptor(), kMaxFields) > kMaxFields ||
      !model.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
    return InvalidArgument("the model is not a {}, though it says so", what);
  }
  const size_t whole_size = model.ByteSizeLong();
  model.DiscardUnknownFields();
  if (model.ByteSizeLong() == whole_size) return model;
  return Error(absl::StatusCode::kFailedPrecondition,
               "the {} has settings that this fovea would ignore; use a newer fovea", what);
}

}  // namespace

absl::StatusOr<Fusion> ParseFusion(std::string_view payload) {
  FOVEA_ASSIGN_OR_RETURN(const auto fusion, ParsePayload<v1::Fusion>(payload, kMebibyte, "fusion"));
  return FromProto(fusion);
}

absl::StatusOr<v1::RememberedPoints> ParseStoredPoints(std::string_view payload) {
  constexpr size_t kMaxBytesPerPoint = 21 << 10;
  return ParsePayload<v1::RememberedPoints>(payload, kMaxBytesPerPoint * kMostPoints, "set of points");
}

absl::StatusOr<MotorMap> ParseMotorMap(std::string_view payload) {
  FOVEA_ASSIGN_OR_RETURN(const auto map, ParsePayload<v1::MotorMap>(payload, kMebibyte, "motor map"));
  return FromProto(map);
}

absl::StatusOr<RankOrderModel> ParseRankOrder(std::string_view payload) {
  FOVEA_ASSIGN_OR_RETURN(const auto model, ParsePayload<v1::RankOrderModel>(payload, 64 << 10, "rank-order network"));
  return FromProto(model);
}

absl::StatusOr<TrajectoryModel> ParseTrajectoryModel(std::string_view payload) {
  FOVEA_ASSIGN_OR_RETURN(const auto model, ParsePayload<v1::TrajectoryModel>(payload, kMebibyte, "trajectory model"));
  return FromProto(model);
}

}  // namespace fovea
