// Video4Linux devices.
#pragma once

#include <absl/status/statusor.h>

#include "fovea/media/reader.h"
#include "src/media/libav/libav.h"

namespace fovea {

// Their demuxer. It loads libavdevice, which brings some fifty more libraries along.
absl::StatusOr<const AVInputFormat*> CameraFormat();

// The demuxer's options for the device's best mode that is as `wanted`.
absl::StatusOr<LibavOptions> CameraSettings(const std::string& device, const CameraMode& wanted);

}  // namespace fovea
