#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "fovea/v1/gaze_service.pb.h"

namespace fovea {

// One line of a .jsonl result, with its newline: Protobuf's JSON, under the field names of the protos.
absl::StatusOr<std::string> JsonLine(const v1::Prediction& prediction);

}  // namespace fovea
