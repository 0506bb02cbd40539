#pragma once

#include <variant>

#include "src/saccade/kohonen_map.h"
#include "src/saccade/sparse_map.h"

namespace fovea {

// For each place in one head's view, the move that centres it. A plain value.
struct MotorMap {
  Device device;
  std::variant<KohonenMap, SparseMap> units;

  // Knows no limits.
  Motion Wish(const ViewTarget& target) const;

  // The move that centres `pixel` from `position`, within the device's limits.
  Motion Command(cv::Point2d pixel, Motion position) const;

  // The linear map from an offset to a move that is most like this one.
  cv::Matx22d Slope() const;

  // Where a target should be seen after a move, which ends at `posture`.
  Offset Landing(const ViewTarget& target, Motion move, double posture) const;
};

}  // namespace fovea
