#pragma once

#include <span>
#include <vector>

#include <absl/status/statusor.h>

#include "fovea/frame/gaze_point.h"
#include "fovea/v1/common.pb.h"

namespace fovea {

v1::HumanGaze ToProto(std::span<const GazePoint> points);

// InvalidArgument if the lists differ in length or a point is off a picture of that size.
absl::StatusOr<std::vector<GazePoint>> FromProto(const v1::HumanGaze& gaze, cv::Size display_size);

}  // namespace fovea
