#pragma once

#include <absl/status/status.h>

#include "fovea/v1/common.pb.h"

namespace fovea {

v1::Error ToProto(const absl::Status& status);
absl::Status FromProto(const v1::Error& error);

}  // namespace fovea
