#include "server/models/model_kinds.h"

#include <array>

#include <google/protobuf/text_format.h>

#include "fovea/base/status.h"
#include "fovea/gaze/density_maker.h"
#include "server/models/built_in_models.h"
#include "server/models/face_models.h"
#include "server/models/motor_maps.h"
#include "server/models/payload.h"
#include "server/models/stored_points.h"
#include "server/models/trajectory_models.h"
#include "src/payload/fusion.h"

namespace fovea {
namespace {

constexpr auto kFailedPrecondition = absl::StatusCode::kFailedPrecondition;

absl::StatusOr<std::vector<VersionId>> CheckFusion(std::string_view payload) {
  v1::Fusion fusion;
  FOVEA_RETURN_IF_ERROR(ParsePayload(payload, kMebibyte, "fusion", fusion));
  FOVEA_RETURN_IF_ERROR(DensityMaker::Create({FromProto(fusion)}).status());
  std::vector<VersionId> members;
  for (const v1::Fusion::Member& member : fusion.members()) members.push_back({member.model(), kBuiltInVersion});
  return members;
}

// Every field that is set.
template <typename Proto>
std::string DescribeProto(std::string_view payload) {
  Proto proto;
  std::string text;
  if (proto.ParseFromArray(payload.data(), static_cast<int>(payload.size())))
    google::protobuf::TextFormat::PrintToString(proto, &text);
  return text;
}

constexpr std::array kKinds = {
    ModelKind{kFusionKind, CheckFusion, DescribeProto<v1::Fusion>},
    ModelKind{kPointsKind, CheckStoredPoints, DescribeStoredPoints},
    ModelKind{kMotorMapKind, CheckMotorMap, DescribeMotorMap},
    ModelKind{kRankOrderKind, CheckRankOrder, DescribeRankOrder},
    ModelKind{kTrajectoryKind, CheckTrajectoryModel, DescribeTrajectoryModel},
};

}  // namespace

absl::StatusOr<const ModelKind*> FindModelKind(std::string_view name) {
  const auto* const found = std::ranges::find(kKinds, name, &ModelKind::name);
  if (found != kKinds.end()) return found;
  return Error(kFailedPrecondition, "this fovea stores no models of the kind '{}'; use a newer fovea", name);
}

absl::Status CheckServable(const ModelCard& card, std::string_view payload) {
  FOVEA_ASSIGN_OR_RETURN(const ModelKind* kind, FindModelKind(card.kind));
  for (const VersionId& member : card.members) {
    if (IsBuiltIn(member.name) && member.number == kBuiltInVersion) continue;
    return Error(kFailedPrecondition,
                 "it is built on {}, which this fovea lacks; use the fovea that made it, or train it again",
                 member.ToString());
  }
  FOVEA_ASSIGN_OR_RETURN(const std::vector<VersionId> members, kind->check(payload));
  if (members != card.members) return InvalidArgument("the model does not record the members that it uses");
  return absl::OkStatus();
}

}  // namespace fovea
