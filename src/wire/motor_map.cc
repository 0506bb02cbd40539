#include "src/wire/motor_map.h"

#include "fovea/base/status.h"
#include "src/wire/enums.h"

namespace fovea {
namespace {

static_assert(InStep(MotorUnit::kSteps, v1::MotorUnit_MAX));

// Of each joint: the usual sign, then the reversed one.
constexpr v1::Device::Direction kJointDirections[2][2] = {{v1::Device::DIRECTION_RIGHT, v1::Device::DIRECTION_LEFT},
                                                          {v1::Device::DIRECTION_UP, v1::Device::DIRECTION_DOWN}};

absl::Status CheckUnit(Offset place, Motion motion) {
  constexpr double kFarthestPlace = 100;
  constexpr double kLargestMotion = 1e15;
  if (cv::norm(place) <= kFarthestPlace && cv::norm(motion) <= kLargestMotion) return absl::OkStatus();
  return InvalidArgument("the map has a unit at ({}, {}) that moves by ({}, {}); the limits are {:g} and {:g}",
                         place[0], place[1], motion[kPan], motion[kTilt], kFarthestPlace, kLargestMotion);
}

absl::StatusOr<KohonenMap> KohonenFromProto(const v1::MotorMap::Kohonen& map) {
  if (map.units_size() != KohonenMap::kUnits) {
    return InvalidArgument("the Kohonen map has {} units; it must have {}", map.units_size(), KohonenMap::kUnits);
  }
  std::vector<KohonenMap::Unit> units;
  for (const v1::MotorMap::Kohonen::Unit& unit : map.units()) {
    units.push_back({{unit.x(), unit.y()}, FromProto(unit.motion())});
    FOVEA_RETURN_IF_ERROR(CheckUnit(units.back().place, units.back().motion));
  }
  return KohonenMap(std::move(units));
}

absl::StatusOr<SparseMap> SparseFromProto(const v1::MotorMap::Sparse& map) {
  constexpr int kMostUnits = 256;
  constexpr uint32_t kHighestPower = 8;
  if (const int count = map.broad_units_size() + map.local_units_size(); count < 1 || count > kMostUnits) {
    return InvalidArgument("the sparse map has {} units; it must have 1 to {}", count, kMostUnits);
  }
  std::vector<SparseMap::BroadUnit> broad;
  for (const v1::MotorMap::Sparse::BroadUnit& unit : map.broad_units()) {
    if (const uint32_t power = std::max({unit.x_power(), unit.y_power(), unit.posture_power()});
        power > kHighestPower) {
      return InvalidArgument("the map has a unit with a power of {}; the limit is {}", power, kHighestPower);
    }
    broad.push_back({static_cast<int>(unit.x_power()), static_cast<int>(unit.y_power()),
                     static_cast<int>(unit.posture_power()), FromProto(unit.motion())});
    FOVEA_RETURN_IF_ERROR(CheckUnit({}, broad.back().motion));
  }
  std::vector<SparseMap::LocalUnit> local;
  for (const v1::MotorMap::Sparse::LocalUnit& unit : map.local_units()) {
    if (!std::isnormal(unit.radius()) || unit.radius() < 0) {
      return InvalidArgument("the map has a unit with a radius of {}; it must be positive", unit.radius());
    }
    local.push_back({{unit.x(), unit.y()}, unit.radius(), FromProto(unit.motion())});
    FOVEA_RETURN_IF_ERROR(CheckUnit(local.back().place, local.back().motion));
  }
  return SparseMap(std::move(broad), std::move(local));
}

template <typename Unit, typename Proto>
Proto& PlaceUnit(const Unit& unit, Proto& proto) {
  proto.set_x(unit.place[0]);
  proto.set_y(unit.place[1]);
  *proto.mutable_motion() = ToProto(unit.motion);
  return proto;
}

void AddUnits(const KohonenMap& map, v1::MotorMap& proto) {
  for (const KohonenMap::Unit& unit : map.units()) PlaceUnit(unit, *proto.mutable_kohonen()->add_units());
}

void AddUnits(const SparseMap& map, v1::MotorMap& proto) {
  for (const SparseMap::BroadUnit& unit : map.broad()) {
    v1::MotorMap::Sparse::BroadUnit& added = *proto.mutable_sparse()->add_broad_units();
    added.set_x_power(unit.x_power);
    added.set_y_power(unit.y_power);
    added.set_posture_power(unit.posture_power);
    *added.mutable_motion() = ToProto(unit.motion);
  }
  for (const SparseMap::LocalUnit& unit : map.local()) {
    PlaceUnit(unit, *proto.mutable_sparse()->add_local_units()).set_radius(unit.radius);
  }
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

v1::MotorMap ToProto(const MotorMap& map) {
  v1::MotorMap proto;
  *proto.mutable_device() = ToProto(map.device);
  std::visit([&](const auto& units) { AddUnits(units, proto); }, map.units);
  return proto;
}

absl::StatusOr<MotorMap> FromProto(const v1::MotorMap& map) {
  FOVEA_ASSIGN_OR_RETURN(const Device device, FromProto(map.device()));
  if (map.has_kohonen()) {
    FOVEA_ASSIGN_OR_RETURN(KohonenMap units, KohonenFromProto(map.kohonen()));
    return MotorMap{device, std::move(units)};
  }
  FOVEA_ASSIGN_OR_RETURN(SparseMap units, SparseFromProto(map.sparse()));
  return MotorMap{device, std::move(units)};
}

}  // namespace fovea
