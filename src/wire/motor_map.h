// Motor maps, their calibration and their decisions, to and from the API's messages.
#pragma once

#include "fovea/wire/saccade.h"
#include "src/saccade/calibration.h"
#include "src/saccade/controller.h"

namespace fovea {

v1::MotorMap ToProto(const MotorMap& map);
absl::StatusOr<MotorMap> FromProto(const v1::MotorMap& map);

v1::SaccadeDecision ToProto(const SaccadeDecision& decision);

absl::StatusOr<CalibrationOptions> FromProto(const v1::CalibrateRequest::Open& open);
v1::CalibrationProgress ToProto(const CalibrationProgress& progress);

}  // namespace fovea
