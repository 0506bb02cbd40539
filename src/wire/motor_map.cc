#include "src/wire/motor_map.h"

#include "fovea/base/status.h"
#include "src/wire/enums.h"

namespace fovea {
namespace {

static_assert(InStep(Hold::kAtLimit, v1::SaccadeDecision::Hold_MAX) &&
              InStep(LearningOutcome::kMotorsChanged, v1::SaccadeDecision::Lesson_MAX));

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
  constexpr int kMaxUnits = 256;
  constexpr uint32_t kHighestPower = 8;
  if (const int count = map.broad_units_size() + map.local_units_size(); count < 1 || count > kMaxUnits) {
    return InvalidArgument("the sparse map has {} units; it must have 1 to {}", count, kMaxUnits);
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
