#include "fovea/wire/saccade.h"

#include "fovea/base/status.h"
#include "src/wire/enums.h"

namespace fovea {
namespace {

static_assert(InStep(MotorUnit::kSteps, v1::MotorUnit_MAX));

// Of each joint: the usual sign, then the reversed one.
constexpr v1::Device::Direction kJointDirections[2][2] = {{v1::Device::DIRECTION_RIGHT, v1::Device::DIRECTION_LEFT},
                                                          {v1::Device::DIRECTION_UP, v1::Device::DIRECTION_DOWN}};

v1::TargetPixel TargetToProto(cv::Point2d pixel) {
  v1::TargetPixel proto;
  proto.set_x(pixel.x);
  proto.set_y(pixel.y);
  return proto;
}

}  // namespace

v1::Motion ToProto(const Motion& motion) {
  v1::Motion proto;
  proto.set_pan(motion[kPan]);
  proto.set_tilt(motion[kTilt]);
  return proto;
}

v1::Device ToProto(const Device& device) {
  v1::Device proto;
  proto.set_unit(ToWire<v1::MotorUnit>(device.unit));
  for (const int axis : {kPan, kTilt}) {
    const Joint& joint = device.joints[axis];
    v1::Device::Joint& described = axis == kPan ? *proto.mutable_pan() : *proto.mutable_tilt();
    described.set_positive(kJointDirections[axis][joint.reversed ? 1 : 0]);
    described.set_min(joint.min);
    described.set_max(joint.max);
    described.set_max_step(joint.max_step);
  }
  proto.set_view_width(device.view.width);
  proto.set_view_height(device.view.height);
  proto.set_settle_seconds(device.settle_seconds);
  return proto;
}

absl::StatusOr<Device> FromProto(const v1::Device& proto) {
  if (proto.unit() == v1::MOTOR_UNIT_UNSPECIFIED || !v1::MotorUnit_IsValid(proto.unit())) {
    return InvalidArgument("device.unit is {}; it must be degrees, radians or steps", static_cast<int>(proto.unit()));
  }
  Device device{.unit = static_cast<MotorUnit>(proto.unit() - 1),
                .view = {cv::saturate_cast<int>(proto.view_width()), cv::saturate_cast<int>(proto.view_height())},
                .settle_seconds = proto.settle_seconds()};
  for (const int axis : {kPan, kTilt}) {
    const v1::Device::Joint& joint = axis == kPan ? proto.pan() : proto.tilt();
    const auto [usual, reversed] = kJointDirections[axis];
    if (joint.positive() != usual && joint.positive() != reversed) {
      return InvalidArgument("device.{}.positive is {}; it must be {} or {}", kJointNames[axis],
                             static_cast<int>(joint.positive()), v1::Device::Direction_Name(usual),
                             v1::Device::Direction_Name(reversed));
    }
    device.joints[axis] = {joint.positive() == reversed, joint.min(), joint.max(), joint.max_step()};
  }
  FOVEA_RETURN_IF_ERROR(device.Validate());
  return device;
}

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

}  // namespace fovea
