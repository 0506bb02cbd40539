#pragma once

#include <absl/status/statusor.h>

#include "fovea/v1/motor_map.pb.h"
#include "src/saccade/motor_map.h"

namespace fovea {

v1::Motion ToProto(const Motion& motion);
inline Motion FromProto(const v1::Motion& motion) { return {motion.pan(), motion.tilt()}; }

v1::Device ToProto(const Device& device);
absl::StatusOr<Device> FromProto(const v1::Device& device);

v1::MotorMap ToProto(const MotorMap& map);
absl::StatusOr<MotorMap> FromProto(const v1::MotorMap& map);

}  // namespace fovea
