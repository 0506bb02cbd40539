#include "src/payload/decision.h"

#include "fovea/wire/convert.h"
#include "src/wire/enums.h"
#include "src/wire/motor_map.h"

namespace fovea {

static_assert(InStep(GazeReason::kHold, v1::GazeReason_MAX));

v1::GazeDecision ToProto(const GazeDecision& decision, const std::optional<absl::StatusOr<SaccadeDecision>>& saccade) {
  v1::GazeDecision proto;
  proto.set_x(decision.point.x);
  proto.set_y(decision.point.y);
  const auto [reason, id] = decision.target;
  proto.set_reason(ToWire<v1::GazeReason>(reason));
  if (reason == GazeReason::kRemembered) proto.set_point(static_cast<uint32_t>(id));
  if (reason == GazeReason::kBall) proto.set_ball(id);
  if (reason == GazeReason::kFace) proto.set_face(static_cast<uint32_t>(id));
  proto.set_held_seconds(decision.held_seconds);
  proto.set_waiting(decision.waiting);
  if (saccade && saccade->ok()) *proto.mutable_saccade() = ToProto(**saccade);
  if (saccade && !saccade->ok()) *proto.mutable_saccade_error() = ToProto(saccade->status());
  return proto;
}

}  // namespace fovea
