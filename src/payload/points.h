// Remembered points on the wire and in the store. Errors name the point, the field and what is allowed.
#pragma once

#include <vector>

#include "fovea/localize/locate.h"
#include "fovea/v1/localization_service.pb.h"

namespace fovea {

absl::Status CheckPointCount(int count, int limit);
absl::Status CheckPointLabel(std::string_view label);
absl::Status CheckUniformShare(float share);

v1::RememberedPoint ToProto(const RememberedPoint& point, const std::string& label);
absl::StatusOr<std::vector<RememberedPoint>> FromProto(const v1::RememberedPoints& points, int limit);

// The uniform share.
absl::StatusOr<float> FromProto(const v1::LogPolarSensor& sensor);

v1::DistanceImage DistanceImageToProto(const Map& image);
absl::StatusOr<cv::Mat1b> FromProto(const v1::DistanceImage& image);

}  // namespace fovea
