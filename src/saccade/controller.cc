#include "fovea/saccade/controller.h"

#include <utility>

#include "fovea/base/status.h"

namespace fovea {

absl::Status SaccadeController::Adopt(const Device& head) {
  FOVEA_RETURN_IF_ERROR(head.Validate());
  const auto differs = [](std::string_view what) {
    return Error(absl::StatusCode::kFailedPrecondition,
                 "the map was made for a head that differs in {}; use this head's own map, or calibrate it", what);
  };
  if (head.unit != device_.unit) return differs("its unit");
  if (head.view != device_.view) return differs("the size of its view");
  Device narrowed = device_;
  narrowed.settle_seconds = std::max(device_.settle_seconds, head.settle_seconds);
  for (const int axis : {kPan, kTilt}) {
    const Joint& theirs = head.joints[axis];
    Joint& joint = narrowed.joints[axis];
    if (theirs.reversed != joint.reversed) return differs(fmt::format("the sign of its {}", kJointNames[axis]));
    joint.min = std::max(joint.min, theirs.min);
    joint.max = std::min(joint.max, theirs.max);
    joint.max_step = std::min(joint.max_step, theirs.max_step);
  }
  if (!narrowed.Validate().ok()) return differs("having no position in common");
  device_ = narrowed;
  return absl::OkStatus();
}

absl::StatusOr<Decision> SaccadeController::Decide(const Observation& observation) {
  const auto& [seconds, target, head, is_landing] = observation;
  if (target) FOVEA_RETURN_IF_ERROR(device_.CheckInView(*target));
  FOVEA_ASSIGN_OR_RETURN(const bool settled, device_.HasSettled(head, moves_, seconds));
  if (!settled) return Decision{.hold = Hold::kUnsettled};

  std::optional<Movement> movement = std::exchange(under_way_, std::nullopt);
  if (!target) return Decision{.hold = Hold::kLost};

  Decision decision;
  const Sighting sighting = map().device.Sight(*target, head.position);
  if (movement && is_landing && !device_.AtLimit(head.position)) {
    movement->after = sighting;
    decision.lesson = learner_.Teach(*movement);
  }

  const Motion wish = map().Wish(sighting);
  const Motion move = device_.Limit(wish, head.position);
  if (InFovea(sighting.offset)) {
    decision.hold = Hold::kCentred;
  } else if (move != wish && device_.AtLimit(head.position) &&
             cv::norm(move) * cv::norm(sighting.offset) < cv::norm(wish) * kFoveaRadius) {
    decision.hold = Hold::kAtLimit;  // What is left of the move would shift the picture by less than the fovea.
  } else {
    decision.move = move;
    decision.number = moves_.Add(seconds);
    under_way_ = {.before = sighting, .command = move};
  }
  return decision;
}

}  // namespace fovea
