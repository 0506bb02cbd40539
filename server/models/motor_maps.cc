#include "server/models/motor_maps.h"

#include "fovea/base/status.h"
#include "server/models/payload.h"

namespace fovea {
namespace {

absl::StatusOr<MotorMap> ParseMotorMap(std::string_view payload) {
  v1::MotorMap map;
  FOVEA_RETURN_IF_ERROR(ParsePayload(payload, kMebibyte, "motor map", map));
  return FromProto(map);
}

std::string UnitsInWords(const KohonenMap& map) { return fmt::format("a Kohonen map of {} units", map.units().size()); }

std::string UnitsInWords(const SparseMap& map) {
  return fmt::format("a sparse map of {} broad and {} local units", map.broad().size(), map.local().size());
}

}  // namespace

absl::StatusOr<std::vector<VersionId>> CheckMotorMap(std::string_view payload) {
  FOVEA_RETURN_IF_ERROR(ParseMotorMap(payload).status());
  return std::vector<VersionId>();
}

std::string DescribeMotorMap(std::string_view payload) {
  const absl::StatusOr<MotorMap> map = ParseMotorMap(payload);
  if (!map.ok()) return std::string(Message(map.status()));
  constexpr std::array kUnitNames = {"degrees", "radians", "steps"};
  constexpr const char* kWays[2][2] = {{"right", "left"}, {"up", "down"}};
  const Device& device = map->device;
  std::string text = fmt::format("{}, for a view of {}x{} pixels\n",
                                 std::visit([](const auto& units) { return UnitsInWords(units); }, map->units),
                                 device.view.width, device.view.height);
  for (const int axis : {kPan, kTilt}) {
    const Joint& joint = device.joints[axis];
    text += fmt::format("{}: {:g} to {:g} {}, {} positive, at most {:g} a move\n", kJointNames[axis], joint.min,
                        joint.max, kUnitNames.at(static_cast<size_t>(device.unit)), kWays[axis][joint.reversed ? 1 : 0],
                        joint.max_step);
  }
  const cv::Matx22d slope = map->Jacobian() * (200.0 / device.view.width);
  return text + fmt::format(
                    "settles in {:g} s\n"
                    "100 pixels to the right take about pan {:.3g}, tilt {:.3g}\n"
                    "100 pixels down take about pan {:.3g}, tilt {:.3g}\n",
                    device.settle_seconds, slope(kPan, 0), slope(kTilt, 0), slope(kPan, 1), slope(kTilt, 1));
}

absl::StatusOr<OpenMotorMap> OpenMotorMap::Create(const Catalogue& catalogue, std::string_view reference,
                                                  const v1::Device* head) {
  FOVEA_ASSIGN_OR_RETURN(const LoadedVersion loaded, catalogue.Load(reference));
  const std::string name = loaded.version.id.ToString();
  FOVEA_RETURN_IF_ERROR(CheckKind(loaded.version, kMotorMapKind, "a motor map"));
  absl::StatusOr<MotorMap> map = ParseMotorMap(loaded.payload);
  FOVEA_RETURN_IF_ERROR(WithContext(map.status(), name));
  OpenMotorMap open{loaded.version.id, SaccadeController(*std::move(map)), loaded.version.payload_sha256};
  if (head == nullptr) return open;
  FOVEA_ASSIGN_OR_RETURN(const Device device, FromProto(*head));
  FOVEA_RETURN_IF_ERROR(WithContext(open.controller.RestrictTo(device), name));
  return open;
}

}  // namespace fovea
