// A pan-tilt head's description and state, to and from the API's messages.
#pragma once

#include "fovea/saccade/device.h"
#include "fovea/v1/saccade_service.pb.h"

namespace fovea {

v1::Motion ToProto(const Motion& motion);
inline Motion FromProto(const v1::Motion& motion) { return {motion.pan(), motion.tilt()}; }

v1::Device ToProto(const Device& device);
absl::StatusOr<Device> FromProto(const v1::Device& device);

v1::HeadState ToProto(const HeadState& head);
absl::StatusOr<HeadState> FromProto(const v1::HeadState& head);

v1::CommandRequest::Observation ToProto(const Observation& observation);
absl::StatusOr<Observation> FromProto(const v1::CommandRequest::Observation& observation);

v1::MapQuery::Case CaseToProto(cv::Point2d target, const Motion& position);
v1::Move MoveToProto(uint32_t number, const Motion& by);

}  // namespace fovea
