// The models that are compiled in, in the form of stored ones.
#pragma once

#include <vector>

#include "src/store/store.h"

namespace fovea {

inline constexpr std::string_view kRankOrderName = "rank-order";
inline constexpr std::string_view kPhysicsName = "physics";  // The default trajectory model.

// What streams call a fusion that came with the request.
inline constexpr std::string_view kCustomFusionName = "custom-fusion";

bool IsBuiltIn(std::string_view name);
bool HasBuiltInVersion(const VersionId& id);
std::vector<std::string_view> BuiltInNames();  // Of every kind.

// FailedPrecondition for the name of a built-in model, or one that is set aside for it.
absl::Status CheckNotBuiltIn(std::string_view name);

// The name must be a built-in model's. Its default is its newest version. A saliency model is code, and has no payload.
Model BuiltInModel(std::string_view name);
absl::StatusOr<LoadedVersion> LoadBuiltIn(const ModelReference& reference);

}  // namespace fovea
