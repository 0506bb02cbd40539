#pragma once

#include <span>

#include <absl/status/statusor.h>

#include "fovea/media/reader.h"

namespace fovea {

// The offered mode that meets `wanted` at the highest rate; of equally fast ones, the first. Unless a size is wanted,
// it has the `current` one, or else the nearest at which the rest can be met. InvalidArgument, with the list, if none.
absl::StatusOr<CameraMode> ChooseCameraMode(std::span<const CameraMode> offered, cv::Size current,
                                            const CameraMode& wanted);

}  // namespace fovea
