// Pictures, maps, human gaze, crop windows and errors, to and from the API's messages.
#pragma once

#include <span>
#include <vector>

#include <absl/status/statusor.h>

#include "fovea/frame/gaze_point.h"
#include "fovea/frame/map.h"
#include "fovea/frame/picture.h"
#include "fovea/v1/common.pb.h"
#include "fovea/v1/crop.pb.h"
#include "fovea/v1/frame.pb.h"

namespace fovea {

// Raw pixels, with everything that describes them, and any sound.
v1::Frame ToProto(const TimedPicture& timed, uint32_t index);

// The same, but halved for as long as its longer side stays at least the `long_side` that a server has asked for.
v1::Frame ShrunkToProto(const TimedPicture& timed, int64_t long_side, uint32_t index = 0);

v1::DensityMap ToProto(const Map& map);
absl::StatusOr<Map> FromProto(const v1::DensityMap& map);

v1::HumanGaze ToProto(std::span<const GazePoint> points);
// InvalidArgument if the lists differ in length or a point is off a picture of that size.
absl::StatusOr<std::vector<GazePoint>> FromProto(const v1::HumanGaze& gaze, cv::Size display_size);

v1::CropWindow ToCropWindow(const cv::Rect& window);
inline cv::Rect FromProto(const v1::CropWindow& window) { return {window.x(), window.y(), window.w(), window.h()}; }

// An error that concerns one frame or request, and leaves its stream open. An unset one is OK.
v1::Error ToProto(const absl::Status& status);
absl::Status FromProto(const v1::Error& error);

}  // namespace fovea
