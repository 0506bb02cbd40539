#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "fovea/v1/face_service.pb.h"

namespace fovea {

// A PNG of the rank-order network's maps, a layer in each row. The sooner a neuron fired, the brighter it is.
absl::StatusOr<std::string> FiringPicture(const v1::FrameFaces& answer);

}  // namespace fovea
