#include "src/models/built_in_models.h"

#include <array>
#include <functional>

#include "fovea/base/status.h"
#include "fovea/payload/built_in_fusions.h"
#include "src/models/model_kinds.h"
#include "src/payload/face.h"
#include "src/payload/fusion.h"
#include "src/payload/trajectory.h"
#include "src/saliency/models.h"

namespace fovea {
namespace {

// Models of these kinds are code, so they cannot be stored.
constexpr std::string_view kSaliencyKind = "saliency";
constexpr std::string_view kFaceNetworkKind = "face-network";

// Names that fovea uses for something else, so no stored model may have them.
constexpr auto kSetAside = std::to_array<std::string_view>({kCustomFusionName, "human", "paper-search"});

struct BuiltIn {
  std::string_view name;
  std::string_view kind;
  std::function<std::string()> payload;  // Null for a model that is only code.
};

std::vector<BuiltIn> ListBuiltIns() {
  std::vector<BuiltIn> models;
  for (const std::string_view name : BuiltInModelNames()) {
    if (FindSaliencyModel(name) != nullptr) {
      models.push_back({name, kSaliencyKind});
    } else {
      models.push_back(
          {name, kFusionKind, [name] { return ToProto(FindBuiltInFusion(name).value()).SerializeAsString(); }});
    }
  }
  models.push_back({kLearnedFacesName, kFaceNetworkKind});
  models.push_back({kRankOrderName, kRankOrderKind, [] { return BuiltInRankOrder().SerializeAsString(); }});
  const auto trajectory = [](TrajectoryMethod method) {
    return [method] { return ToProto(TrajectoryModel{method}).SerializeAsString(); };
  };
  models.push_back({kPhysicsName, kTrajectoryKind, trajectory(TrajectoryMethod::kPhysics)});
  models.push_back({"paper-kalman", kTrajectoryKind, trajectory(TrajectoryMethod::kPaper)});
  return models;
}

const std::vector<BuiltIn>& BuiltIns() {
  static const std::vector<BuiltIn> models = ListBuiltIns();
  return models;
}

const BuiltIn* FindBuiltIn(std::string_view name) {
  const auto found = std::ranges::find(BuiltIns(), name, &BuiltIn::name);
  return found == BuiltIns().end() ? nullptr : &*found;
}

}  // namespace

bool IsBuiltIn(std::string_view name) { return FindBuiltIn(name) != nullptr; }

std::vector<std::string_view> BuiltInNames() {
  std::vector<std::string_view> names;
  for (const BuiltIn& model : BuiltIns()) names.push_back(model.name);
  return names;
}

absl::Status CheckNotBuiltIn(std::string_view name) {
  if (!IsBuiltIn(name) && std::ranges::count(kSetAside, name) == 0) return absl::OkStatus();
  return Error(absl::StatusCode::kFailedPrecondition,
               "the name '{}' is for a built-in model, and those are read-only; choose another name", name);
}

Model BuiltInModel(std::string_view name) {
  return {.name = std::string(name),
          .kind = std::string(FindBuiltIn(name)->kind),
          .version_count = 1,
          .latest = kBuiltInVersion,
          .aliases = {{std::string(kDefaultAlias), kBuiltInVersion}}};
}

absl::StatusOr<LoadedVersion> LoadBuiltIn(const ModelReference& reference) {
  LoadedVersion loaded{{.id = {reference.name, kBuiltInVersion}}};
  Version& version = loaded.version;
  if (reference.number == 0 ? reference.alias != kDefaultAlias : reference.number != kBuiltInVersion) {
    return NotFound("'{}' is built in, and its only version is {}", reference.name, version.id.ToString());
  }
  const BuiltIn& model = *FindBuiltIn(reference.name);
  version.card.kind = model.kind;
  if (!model.payload) return loaded;

  loaded.payload = model.payload();
  FOVEA_ASSIGN_OR_RETURN(const ModelKind* kind, FindModelKind(model.kind));
  FOVEA_ASSIGN_OR_RETURN(version.card.members, kind->check(loaded.payload));
  version.payload_bytes = std::ssize(loaded.payload);
  version.payload_sha256 = Sha256(loaded.payload);
  return loaded;
}

}  // namespace fovea
