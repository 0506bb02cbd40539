#include "src/saccade/controller.h"

#include <limits>
#include <utility>

#include "fovea/base/status.h"

namespace fovea {

absl::Status SaccadeController::RestrictTo(const Device& head) {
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

absl::StatusOr<SaccadeDecision> SaccadeController::Decide(const Observation& observation) {
  const auto& [seconds, target, head, is_landing] = observation;
  if (target) FOVEA_RETURN_IF_ERROR(device_.CheckInView(*target));
  FOVEA_ASSIGN_OR_RETURN(const bool settled, device_.HasSettled(head, moves_, seconds));
  if (!settled) return SaccadeDecision{.hold = Hold::kUnsettled};

  std::optional<Movement> movement = std::exchange(in_flight_, std::nullopt);
  if (!target) return SaccadeDecision{.hold = Hold::kLost};

  std::optional<LearningOutcome> learning;
  const ViewTarget in_view = map().device.TargetAt(*target, head.position);
  if (movement && is_landing && !device_.AtLimit(head.position)) {
    movement->after = in_view;
    learning = learner_.Learn(*movement);
  }
  SaccadeDecision decision = Suggest(target, head.position);
  decision.learning = learning;
  if (!decision.hold) {
    decision.number = moves_.Add(seconds);
    in_flight_ = {.before = in_view, .command = decision.move};
  }
  return decision;
}

SaccadeDecision SaccadeController::Suggest(std::optional<cv::Point2d> target, Motion position) const {
  if (!target) return {.hold = Hold::kLost};
  const ViewTarget in_view = map().device.TargetAt(*target, position);
  if (InFovea(in_view.offset)) return {.hold = Hold::kCentred};
  const Motion unlimited = map().UnlimitedMove(in_view);
  const Motion move = device_.Limit(unlimited, position);
  if (move != unlimited && device_.AtLimit(position) &&
      cv::norm(move) * cv::norm(in_view.offset) < cv::norm(unlimited) * kFoveaRadius) {
    return {.hold = Hold::kAtLimit};  // What is left of the move would shift the picture by less than the fovea.
  }
  return {.move = move};
}

void SaccadeController::ResumeAfterMove(uint32_t last_move) {
  if (last_move <= moves_.count) return;
  moves_.count = last_move;
  ClearMoveTime();
}

void SaccadeController::ClearMoveTime() {
  moves_.seconds = -std::numeric_limits<double>::infinity();
  in_flight_.reset();
}

}  // namespace fovea
