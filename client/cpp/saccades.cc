#include "fovea/client/saccades.h"

#include "fovea/wire/convert.h"

namespace fovea {

absl::StatusOr<CommandStream> CommandStream::Open(const Connection& connection, const std::string& map,
                                                  const std::optional<Device>& device) {
  v1::CommandRequest::Open open;
  open.set_map(map);
  if (device) *open.mutable_device() = ToProto(*device);
  CommandStream stream;
  FOVEA_ASSIGN_OR_RETURN(const v1::CommandResponse response, stream.Start(connection, open));
  stream.opened_ = response.opened();
  return stream;
}

absl::StatusOr<v1::SaccadeDecision> CommandStream::Decide(const Observation& observation) {
  v1::CommandRequest request;
  *request.mutable_observation() = ToProto(observation);
  FOVEA_ASSIGN_OR_RETURN(const v1::CommandResponse response, Exchange(request));
  return response.decision();
}

absl::StatusOr<CalibrateStream> CalibrateStream::Open(const Connection& connection,
                                                      const v1::CalibrateRequest::Open& open) {
  CalibrateStream stream;
  FOVEA_ASSIGN_OR_RETURN(const v1::CalibrateResponse response, stream.Start(connection, open));
  stream.long_side_ = static_cast<int>(response.opened().long_side());
  stream.settle_seconds_ = open.device().settle_seconds();
  return stream;
}

absl::StatusOr<v1::CalibrationProgress> CalibrateStream::RunUntil(uint32_t runs, Robot& robot) {
  constexpr int kMaxEarlyFrames = 100;
  for (int early = 0; lead_.progress().runs() < runs;) {
    if (lead_.has_move()) FOVEA_RETURN_IF_ERROR(robot.Start(lead_.move().number(), FromProto(lead_.move().by())));
    lead_.clear_move();
    FOVEA_ASSIGN_OR_RETURN(const HeadState head, robot.AwaitStop());
    FOVEA_ASSIGN_OR_RETURN(const TimedPicture frame, robot.FrameFrom(head.stopped_seconds + settle_seconds_));
    FOVEA_ASSIGN_OR_RETURN(lead_, Look(frame, head));
    early = lead_.has_move() ? 0 : early + 1;
    if (early == kMaxEarlyFrames) {
      return Error(absl::StatusCode::kFailedPrecondition,
                   "{} frames in a row count as taken before the head settled; check that the head reports each "
                   "move's number, and shares its clock with the camera",
                   early);
    }
  }
  return lead_.progress();
}

absl::StatusOr<v1::CalibrationLead> CalibrateStream::Look(const TimedPicture& frame, const HeadState& head) {
  v1::CalibrateRequest request;
  *request.mutable_look()->mutable_frame() = ShrunkToProto(frame, long_side_, head.last_move);
  *request.mutable_look()->mutable_head() = ToProto(head);
  FOVEA_ASSIGN_OR_RETURN(const v1::CalibrateResponse response, Exchange(std::move(request)));
  return response.lead();
}

}  // namespace fovea
