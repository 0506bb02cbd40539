#pragma once

#include "fovea/saccade/controller.h"
#include "fovea/v1/saccade_service.pb.h"
#include "src/saccade/calibration.h"
#include "src/wire/motor_map.h"

namespace fovea {

v1::HeadState ToProto(const HeadState& head);
absl::StatusOr<HeadState> FromProto(const v1::HeadState& head);

v1::MapQuery::Case CaseToProto(cv::Point2d target, const Motion& position);

v1::CommandRequest::Observation ToProto(const Observation& observation);
absl::StatusOr<Observation> FromProto(const v1::CommandRequest::Observation& observation);

v1::Move MoveToProto(uint32_t number, const Motion& by);
v1::SaccadeDecision ToProto(const SaccadeDecision& decision);

absl::StatusOr<CalibrationOptions> FromProto(const v1::CalibrateRequest::Open& open);
v1::CalibrationProgress ToProto(const CalibrationProgress& progress);

}  // namespace fovea
