// A scene as the bytes of Prediction.scene.
#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "src/reframe/scene.h"

namespace fovea {

std::string SerializeScene(const CropScene& scene);

// InvalidArgument for anything that no analysis could have given.
absl::StatusOr<CropScene> ParseScene(const std::string& bytes);

}  // namespace fovea
