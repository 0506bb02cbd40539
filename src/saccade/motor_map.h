#pragma once

#include <deque>
#include <variant>

#include "src/saccade/kohonen_map.h"
#include "src/saccade/sparse_map.h"

namespace fovea {

// For each position in one head's view, the move that centres it. A plain value.
struct MotorMap {
  Device device;
  std::variant<KohonenMap, SparseMap> units;

  // The move that centres the target, regardless of the device's limits.
  Motion UnlimitedMove(const ViewTarget& target) const;

  // The move that centres `pixel` from `position`, within the device's limits.
  Motion Command(cv::Point2d pixel, Motion position) const;

  // The linear approximation of the map from an offset to a move.
  cv::Matx22d Jacobian() const;

  // Where a target should be seen after a move, which ends at `posture`.
  Offset Landing(const ViewTarget& target, Motion move, double posture) const;
};

// Improves a map that is roughly right. Outliers scatter, while the errors of a changed motor all follow one linear
// map. So an unexpected landing is rejected until most recent ones agree with it.
class MapLearner {
 public:
  explicit MapLearner(MotorMap map) : map_(std::move(map)) {}

  const MotorMap& map() const { return map_; }

  LearningOutcome Learn(const Movement& movement);

 private:
  MotorMap map_;
  std::deque<Movement> recent_;
  cv::Matx22d total_change_ = cv::Matx22d::eye();  // Of the motors, since the learner began.
};

}  // namespace fovea
