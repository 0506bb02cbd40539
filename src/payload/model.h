#pragma once

#include "fovea/v1/model_service.pb.h"
#include "src/store/store.h"

namespace fovea {

v1::Model ToProto(const Model& model, bool built_in);
v1::ModelVersion ToProto(const Version& version);
WriteGuard FromProto(const v1::WriteGuard& guard);

inline VersionId IdOf(const v1::ModelVersion& version) { return {version.name(), version.version()}; }

}  // namespace fovea
