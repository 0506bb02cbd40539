#include "fovea/wire/saccade.h"

#include "fovea/base/status.h"
#include "src/wire/enums.h"

namespace fovea {
namespace {

v1::TargetPixel TargetToProto(cv::Point2d pixel) {
  v1::TargetPixel proto;
  proto.set_x(pixel.x);
  proto.set_y(pixel.y);
  return proto;
}

}  // namespace

static_assert(InStep(Hold::kAtLimit, v1::SaccadeDecision::Hold_MAX) &&
              InStep(LearningOutcome::kMotorsChanged, v1::SaccadeDecision::Lesson_MAX));

v1::HeadState ToProto(const HeadState& head) {
  v1::HeadState proto;
  *proto.mutable_position() = ToProto(head.position);
  proto.set_last_move(head.last_move);
  proto.set_stopped_seconds(head.stopped_seconds);
  proto.set_moving(head.moving);
  return proto;
}

absl::StatusOr<HeadState> FromProto(const v1::HeadState& head) {
  if (!head.has_position()) return InvalidArgument("head.position is missing; the limits need it");
  return HeadState{FromProto(head.position()), head.last_move(), head.stopped_seconds(), head.moving()};
}

v1::MapQuery::Case CaseToProto(cv::Point2d target, const Motion& position) {
  v1::MapQuery::Case proto;
  *proto.mutable_target() = TargetToProto(target);
  *proto.mutable_position() = ToProto(position);
  return proto;
}

v1::CommandRequest::Observation ToProto(const Observation& observation) {
  v1::CommandRequest::Observation proto;
  proto.set_time_seconds(observation.seconds);
  if (observation.target) *proto.mutable_target() = TargetToProto(*observation.target);
  *proto.mutable_head() = ToProto(observation.head);
  proto.set_is_landing(observation.is_landing);
  return proto;
}

absl::StatusOr<Observation> FromProto(const v1::CommandRequest::Observation& proto) {
  FOVEA_ASSIGN_OR_RETURN(const HeadState head, FromProto(proto.head()));
  Observation observation{.seconds = proto.time_seconds(), .head = head, .is_landing = proto.is_landing()};
  if (proto.has_target()) observation.target.emplace(proto.target().x(), proto.target().y());
  return observation;
}

v1::Move MoveToProto(uint32_t number, const Motion& by) {
  v1::Move proto;
  proto.set_number(number);
  *proto.mutable_by() = ToProto(by);
  return proto;
}

v1::SaccadeDecision ToProto(const SaccadeDecision& decision) {
  v1::SaccadeDecision proto;
  if (decision.hold) {
    proto.set_hold(ToWire<v1::SaccadeDecision::Hold>(*decision.hold));
  } else {
    *proto.mutable_move() = MoveToProto(decision.number, decision.move);
  }
  if (decision.learning) proto.set_lesson(ToWire<v1::SaccadeDecision::Lesson>(*decision.learning));
  return proto;
}

absl::StatusOr<CalibrationOptions> FromProto(const v1::CalibrateRequest::Open& open) {
  if (!v1::MapMethod_IsValid(open.method())) {
    return InvalidArgument("method is {}, which is not one of its values", static_cast<int>(open.method()));
  }
  CalibrationOptions options{.seed = open.seed()};
  if (open.method() == v1::MAP_METHOD_KOHONEN) options.method = MapMethod::kKohonen;
  if (open.has_max_corrective()) options.max_corrective = static_cast<int>(std::min(open.max_corrective(), 1U << 30));
  return options;
}

v1::CalibrationProgress ToProto(const CalibrationProgress& progress) {
  v1::CalibrationProgress proto;
  proto.set_runs(progress.runs);
  proto.set_lost_runs(progress.lost);
  proto.set_direct_percent(progress.direct_percent);
  proto.set_mean_error_pixels(progress.mean_error_pixels);
  return proto;
}

}  // namespace fovea
