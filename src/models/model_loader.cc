#include "src/models/model_loader.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "fovea/base/status.h"
#include "fovea/payload/built_in_fusions.h"
#include "src/face/learned_faces.h"
#include "src/models/built_in_models.h"
#include "src/models/model_kinds.h"
#include "src/text/learned_text.h"
#include "src/trajectory/model.h"

namespace fovea {
namespace {

// `wanted` is the kind in the user's words, as in "a motor map".
template <typename Parse>
auto ParseAs(const LoadedVersion& loaded, std::string_view kind, std::string_view wanted, Parse parse)
    -> decltype(parse(loaded.payload)) {
  const std::string name = loaded.version.id.ToString();
  if (loaded.version.card.kind != kind)
    return InvalidArgument("{} is of the kind {}; choose {}", name, loaded.version.card.kind, wanted);
  auto model = parse(loaded.payload);
  FOVEA_RETURN_IF_ERROR(WithContext(model.status(), name));
  return model;
}

absl::Status CheckIsPinned(const std::string& name, const std::string& pinned) {
  FOVEA_ASSIGN_OR_RETURN(const ModelReference wanted, ModelReference::Parse(name));
  FOVEA_ASSIGN_OR_RETURN(const ModelReference held, ModelReference::Parse(pinned));
  if (wanted.name == held.name && (wanted.number == 0 || wanted.number == held.number)) return absl::OkStatus();
  return InvalidArgument("resume_token is for a stream with {}, but the options name {}; send that stream's options",
                         pinned, name);
}

}  // namespace

absl::StatusOr<Fusion> ModelLoader::LoadFusion(const std::variant<std::string, Fusion>& choice) {
  if (const Fusion* const custom = std::get_if<Fusion>(&choice)) {
    names_.emplace_back(kCustomFusionName);
    return *custom;
  }
  const auto& name = std::get<std::string>(choice);
  const absl::StatusOr<LoadedVersion> loaded = LoadAndPin(v1::MODEL_ROLE_SALIENCY, name, kDefaultModel);
  if (absl::IsNotFound(loaded.status())) {
    return NotFound("{} (built in: {})", Message(loaded.status()), fmt::join(BuiltInModelNames(), ", "));
  }
  FOVEA_RETURN_IF_ERROR(loaded.status());
  if (std::optional<Fusion> built_in = FindBuiltInFusion(loaded->version.id.ToString())) return *std::move(built_in);
  return ParseAs(*loaded, kFusionKind, "a saliency model or a fusion",
                 [&](std::string_view payload) -> absl::StatusOr<Fusion> {
                   FOVEA_RETURN_IF_ERROR(CheckServable(loaded->version.card, payload));
                   return ParseFusion(payload, loaded->version.card.members);
                 });
}

absl::StatusOr<Versioned<std::shared_ptr<const FaceDetector>>> ModelLoader::LoadFaceDetector(const std::string& name) {
  const absl::StatusOr<LoadedVersion> loaded = LoadAndPin(v1::MODEL_ROLE_FACES, name, kLearnedFacesName);
  if (absl::IsNotFound(loaded.status())) {
    return NotFound("{} (built-in face models: {}, {})", Message(loaded.status()), kLearnedFacesName, kRankOrderName);
  }
  FOVEA_RETURN_IF_ERROR(loaded.status());
  const VersionId& id = loaded->version.id;
  using Detector = std::shared_ptr<const FaceDetector>;
  // The built-in network lives as long as the process, so the pointer owns nothing.
  if (id.name == kLearnedFacesName) {
    return Versioned<Detector>{id, Detector(Detector(), &LearnedFaces(static_cast<int>(id.number)))};
  }
  FOVEA_ASSIGN_OR_RETURN(const RankOrderModel model, ParseAs(*loaded, kRankOrderKind, "a face model", ParseRankOrder));
  return Versioned<Detector>{id, std::make_shared<const RankOrderDetector>(model)};
}

absl::StatusOr<Versioned<const TextDetector*>> ModelLoader::LoadTextDetector(const std::string& name) {
  FOVEA_ASSIGN_OR_RETURN(const LoadedVersion loaded, LoadAndPin(v1::MODEL_ROLE_TEXT, name, kLearnedTextName));
  const VersionId& id = loaded.version.id;
  if (id.name != kLearnedTextName)
    return InvalidArgument("{} is of the kind {}; choose {}", id.ToString(), loaded.version.card.kind,
                           kLearnedTextName);
  return Versioned<const TextDetector*>{id, &LearnedText(static_cast<int>(id.number))};
}

absl::StatusOr<v1::RememberedPoints> ModelLoader::LoadPoints(const std::string& name) {
  FOVEA_ASSIGN_OR_RETURN(const LoadedVersion loaded, LoadAndPin(v1::MODEL_ROLE_POINTS, name));
  return ParseAs(loaded, kPointsKind, "remembered points", ParseStoredPoints);
}

absl::StatusOr<Versioned<std::shared_ptr<const TrajectoryModel>>> ModelLoader::LoadTrajectoryModel(
    const std::string& name) {
  FOVEA_ASSIGN_OR_RETURN(const LoadedVersion loaded, LoadAndPin(v1::MODEL_ROLE_TRAJECTORY, name, kPhysicsName));
  FOVEA_ASSIGN_OR_RETURN(TrajectoryModel model,
                         ParseAs(loaded, kTrajectoryKind, "a trajectory model", ParseTrajectoryModel));
  return Versioned<std::shared_ptr<const TrajectoryModel>>{loaded.version.id,
                                                           std::make_shared<const TrajectoryModel>(std::move(model))};
}

absl::StatusOr<Versioned<SaccadeController>> ModelLoader::LoadMotorMap(const std::string& name,
                                                                       const std::optional<Device>& head) {
  FOVEA_ASSIGN_OR_RETURN(const LoadedVersion loaded, LoadAndPin(v1::MODEL_ROLE_MOTOR_MAP, name));
  FOVEA_ASSIGN_OR_RETURN(MotorMap map, ParseAs(loaded, kMotorMapKind, "a motor map", ParseMotorMap));
  SaccadeController controller(std::move(map));
  if (head) FOVEA_RETURN_IF_ERROR(WithContext(controller.RestrictTo(*head), loaded.version.id.ToString()));
  return Versioned<SaccadeController>{loaded.version.id, std::move(controller)};
}

absl::StatusOr<LoadedVersion> ModelLoader::LoadAndPin(v1::ModelRole role, const std::string& name,
                                                      std::string_view default_name) {
  std::string_view reference = name.empty() ? default_name : name;
  const v1::PinnedModel* const earlier = NextEarlier(role);
  if (earlier != nullptr) {
    // With no name there is nothing to check: an upgraded server may have another default.
    if (!name.empty()) FOVEA_RETURN_IF_ERROR(CheckIsPinned(name, earlier->reference()));
    reference = earlier->reference();
  }
  FOVEA_ASSIGN_OR_RETURN(LoadedVersion loaded, catalogue_->Load(reference));
  if (earlier != nullptr && earlier->sha256() != loaded.version.payload_sha256) {
    return Error(absl::StatusCode::kFailedPrecondition,
                 "{} has other content than when the stream began, as after a restore; open a new stream", reference);
  }
  v1::PinnedModel& pin = *pins_.Add();
  pin.set_role(role);
  pin.set_reference(names_.emplace_back(loaded.version.id.ToString()));
  pin.set_sha256(loaded.version.payload_sha256);
  return loaded;
}

const v1::PinnedModel* ModelLoader::NextEarlier(v1::ModelRole role) const {
  auto taken = std::ranges::count(pins_, role, &v1::PinnedModel::role);
  for (const v1::PinnedModel& model : earlier_) {
    if (model.role() == role && taken-- == 0) return &model;
  }
  return nullptr;
}

}  // namespace fovea
