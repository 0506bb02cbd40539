#include "server/models/trajectory_models.h"

#include "fovea/base/status.h"
#include "server/models/payload.h"
#include "src/payload/trajectory.h"

namespace fovea {
namespace {

absl::StatusOr<TrajectoryModel> ParseTrajectoryModel(std::string_view payload) {
  v1::TrajectoryModel model;
  FOVEA_RETURN_IF_ERROR(ParsePayload(payload, kMebibyte, "trajectory model", model));
  return FromProto(model);
}

}  // namespace

std::string BuiltInTrajectoryPayload(std::string_view name) {
  const bool is_default = name == kBuiltInTrajectoryNames.front();
  return ToProto(TrajectoryModel{is_default ? TrajectoryMethod::kPhysics : TrajectoryMethod::kPaper})
      .SerializeAsString();
}

absl::StatusOr<std::vector<VersionId>> CheckTrajectoryModel(std::string_view payload) {
  FOVEA_RETURN_IF_ERROR(ParseTrajectoryModel(payload).status());
  return std::vector<VersionId>();
}

std::string DescribeTrajectoryModel(std::string_view payload) {
  const absl::StatusOr<TrajectoryModel> model = ParseTrajectoryModel(payload);
  return model.ok() ? InWords(*model) : std::string(Message(model.status()));
}

absl::StatusOr<LoadedTrajectoryModel> LoadTrajectoryModel(const Catalogue& catalogue, std::string_view reference) {
  FOVEA_ASSIGN_OR_RETURN(const LoadedVersion loaded,
                         catalogue.Load(reference.empty() ? kBuiltInTrajectoryNames.front() : reference));
  const std::string name = loaded.version.id.ToString();
  FOVEA_RETURN_IF_ERROR(CheckKind(loaded.version, kTrajectoryKind, "a trajectory model"));
  absl::StatusOr<TrajectoryModel> model = ParseTrajectoryModel(loaded.payload);
  FOVEA_RETURN_IF_ERROR(WithContext(model.status(), name));
  return LoadedTrajectoryModel{loaded.version.id, std::make_shared<TrajectoryModel>(*std::move(model)),
                               loaded.version.payload_sha256};
}

}  // namespace fovea
