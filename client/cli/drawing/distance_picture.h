#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "fovea/frame/picture.h"
#include "fovea/v1/localization_service.pb.h"

namespace fovea {

// A PNG of the target beside a point's distance image, with the point marked on both if it was found.
absl::StatusOr<std::string> DistancePicture(const Picture& target, const v1::DistanceImage& image,
                                            const v1::LocatedPoint& point);

}  // namespace fovea
