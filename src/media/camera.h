// Video4Linux devices.
#pragma once

#include <absl/status/statusor.h>

#include "fovea/media/reader.h"
#include "src/media/libav.h"

namespace fovea {

// Their demuxer. It loads libavdevice, which brings some fifty more libraries along.
absl::StatusOr<const AVInputFormat*> CameraFormat();

// The mode in which to open a device. What is left open stays as the device has it.
absl::StatusOr<CameraMode> CameraModeFor(const std::string& device, const CameraMode& wanted);

}  // namespace fovea
