#pragma once

#include <absl/status/statusor.h>

#include "fovea/frame/map.h"
#include "fovea/v1/common.pb.h"

namespace fovea {

v1::DensityMap ToProto(const Map& map);
absl::StatusOr<Map> FromProto(const v1::DensityMap& map);

}  // namespace fovea
