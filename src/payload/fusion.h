#pragma once

#include "fovea/fusion/fusion.h"
#include "fovea/v1/common.pb.h"

namespace fovea {

// Leaves unset what has its default value.
v1::Fusion ToProto(const Fusion& fusion);

// Checks nothing: see Fusion::Validate().
Fusion FromProto(const v1::Fusion& fusion);

}  // namespace fovea
