#pragma once

#include <absl/status/statusor.h>

#include "src/media/libav.h"

namespace fovea {

// The demuxer for Video4Linux devices. It loads libavdevice, which brings some fifty more libraries along.
absl::StatusOr<const AVInputFormat*> CameraFormat();

}  // namespace fovea
