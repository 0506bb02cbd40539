#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "fovea/fusion/fusion.h"
#include "fovea/v1/common.pb.h"

namespace fovea {

struct NamedFusion {
  std::string name;
  Fusion fusion;
};

// The model that a client asks for. NotFound lists the names that there are.
absl::StatusOr<NamedFusion> ResolveModel(const v1::SaliencyModel& model);

}  // namespace fovea
