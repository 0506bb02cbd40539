#include "src/models/built_in_models.h"

#include <array>
#include <functional>

#include "fovea/base/status.h"
#include "fovea/payload/built_in_fusions.h"
#include "src/built_in/versions.h"
#include "src/face/learned_faces.h"
#include "src/models/model_kinds.h"
#include "src/payload/face.h"
#include "src/payload/fusion.h"
#include "src/payload/trajectory.h"
#include "src/saliency/models.h"
#include "src/text/learned_text.h"

namespace fovea {
namespace {

// Models of these kinds are code, so they cannot be stored.
constexpr std::string_view kSaliencyKind = "saliency";
constexpr std::string_view kFaceNetworkKind = "face-network";
constexpr std::string_view kTextNetworkKind = "text-network";

// Names that fovea uses for something else, so no stored model may have them.
constexpr auto kSetAside = std::to_array<std::string_view>({kCustomFusionName, "human", "paper-search"});

struct BuiltIn {
  std::string_view name;
  std::string_view kind;
  std::function<std::string(const VersionId&)> payload;  // Null for a model that is only code.
  int newest = NewestVersion(name);
};

std::vector<BuiltIn> ListBuiltIns() {
  std::vector<BuiltIn> models;
  for (const std::string_view name : BuiltInModelNames()) {
    if (const SaliencyModel* const newest = FindSaliencyModel(name)) {
      models.push_back({.name = name, .kind = kSaliencyKind, .newest = newest->version});
    } else {
      models.push_back({name, kFusionKind, [](const VersionId& id) {
                          return ToProto(FindBuiltInFusion(id.ToString()).value()).SerializeAsString();
                        }});
    }
  }
  models.push_back({kLearnedFacesName, kFaceNetworkKind});
  models.push_back(
      {kRankOrderName, kRankOrderKind, [](const VersionId& /*id*/) { return BuiltInRankOrder().SerializeAsString(); }});
  models.push_back({kLearnedTextName, kTextNetworkKind});
  const auto trajectory = [](TrajectoryMethod method) {
    return [method](const VersionId& /*id*/) { return ToProto(TrajectoryModel{method}).SerializeAsString(); };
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

bool HasBuiltInVersion(const VersionId& id) {
  const BuiltIn* const model = FindBuiltIn(id.name);
  return model != nullptr && id.number >= 1 && id.number <= model->newest;
}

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
  const BuiltIn& model = *FindBuiltIn(name);
  return {.name = std::string(name),
          .kind = std::string(model.kind),
          .version_count = model.newest,
          .latest = model.newest,
          .aliases = {{std::string(kDefaultAlias), model.newest}}};
}

absl::StatusOr<LoadedVersion> LoadBuiltIn(const ModelReference& reference) {
  const BuiltIn& model = *FindBuiltIn(reference.name);
  const bool by_default = reference.number == 0 && reference.alias == kDefaultAlias;
  LoadedVersion loaded{{.id = {reference.name, by_default ? model.newest : reference.number}}};
  Version& version = loaded.version;
  if (!HasBuiltInVersion(version.id)) {
    if (model.newest == 1) return NotFound("'{0}' is built in, and its only version is {0}@1", model.name);
    return NotFound("'{0}' is built in, and its versions are {0}@1 to {0}@{1}", model.name, model.newest);
  }
  version.card.kind = model.kind;
  if (!model.payload) return loaded;

  loaded.payload = model.payload(version.id);
  FOVEA_ASSIGN_OR_RETURN(const ModelKind* kind, FindModelKind(model.kind));
  FOVEA_ASSIGN_OR_RETURN(version.card.members, kind->check(loaded.payload, {}));
  version.payload_bytes = std::ssize(loaded.payload);
  version.payload_sha256 = Sha256(loaded.payload);
  return loaded;
}

}  // namespace fovea
