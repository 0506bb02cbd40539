#include "server/built_in_models.h"

#include <array>

#include "fovea/base/status.h"
#include "fovea/gaze/density_maker.h"
#include "fovea/wire/built_in_fusions.h"
#include "fovea/wire/fusion.h"
#include "server/model_kinds.h"

namespace fovea {
namespace {

constexpr std::string_view kSaliencyKind = "saliency";

// A built-in model of that name would hide the stored one.
constexpr auto kSetAside = std::to_array<std::string_view>(
    {kCustomFusionName, "learned", "learned-faces", "rank-order", "human", "paper-search"});

std::string_view KindOfBuiltIn(std::string_view name) {
  return FindSaliencyModel(name) != nullptr ? kSaliencyKind : kFusionKind;
}

}  // namespace

bool IsBuiltIn(std::string_view name) { return FindBuiltInFusion(name).has_value(); }

absl::Status CheckNotBuiltIn(std::string_view name) {
  if (!IsBuiltIn(name) && std::ranges::count(kSetAside, name) == 0) return absl::OkStatus();
  return Error(absl::StatusCode::kFailedPrecondition,
               "the name '{}' is for a built-in model, and those are read-only; choose another name", name);
}

Model BuiltInModel(std::string_view name) {
  return {.name = std::string(name),
          .kind = std::string(KindOfBuiltIn(name)),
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
  version.card.kind = KindOfBuiltIn(reference.name);
  if (version.card.kind == kSaliencyKind) return loaded;

  const Fusion fusion = FindBuiltInFusion(reference.name).value();
  for (const Fusion::Member& member : fusion.members) version.card.members.push_back({member.model, kBuiltInVersion});
  loaded.payload = ToProto(fusion).SerializeAsString();
  version.payload_bytes = std::ssize(loaded.payload);
  version.payload_sha256 = Sha256(loaded.payload);
  return loaded;
}

}  // namespace fovea
