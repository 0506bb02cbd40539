// Video4Linux devices.
#pragma once

#include <span>

#include <absl/status/statusor.h>

#include "fovea/media/reader.h"
#include "src/media/libav/libav.h"

namespace fovea {

// Their demuxer. It loads libavdevice, which brings some fifty more libraries along.
absl::StatusOr<const AVInputFormat*> CameraFormat();

// The offered mode that meets `wanted` at the highest rate; of equally fast ones, the first. Unless a size is wanted,
// it has the `current` one, or else the nearest at which the rest can be met. InvalidArgument, with the list, if none.
absl::StatusOr<CameraMode> ChooseCameraMode(std::span<const CameraMode> offered, cv::Size current,
                                            const CameraMode& wanted);

// The demuxer's options for the device's best mode that is as `wanted`.
absl::StatusOr<LibavOptions> CameraSettings(const std::string& device, const CameraMode& wanted);

}  // namespace fovea
