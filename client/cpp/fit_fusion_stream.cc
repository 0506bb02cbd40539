#include "fovea/client/fit_fusion_stream.h"

namespace fovea {

absl::StatusOr<FitFusionStream> FitFusionStream::Open(const Connection& connection,
                                                      const v1::FitFusionRequest::Open& open, int max_unanswered) {
  FitFusionStream stream;
  FOVEA_RETURN_IF_ERROR(stream.Start(connection, open, max_unanswered));
  return stream;
}

absl::Status FitFusionStream::BeginItem(const std::string& set) {
  next_index_ = 0;
  v1::FitFusionRequest request;
  request.mutable_item()->set_set(set);
  return Write(request);
}

absl::Status FitFusionStream::Send(const TimedPicture& timed, std::span<const GazePoint> gaze) {
  v1::FitFusionRequest request;
  *request.mutable_frame()->mutable_frame() = Shrunk(timed, next_index_++);
  *request.mutable_frame()->mutable_gaze() = ToProto(gaze);
  return SendExample(request);
}

absl::StatusOr<v1::FittedFusion> FitFusionStream::Commit(const std::function<void(double)>& on_progress) {
  const auto is_fitted = [&](const v1::FitFusionResponse& reply) {
    if (!reply.has_fitted()) on_progress(reply.progress());
    return reply.has_fitted();
  };
  FOVEA_ASSIGN_OR_RETURN(const v1::FitFusionResponse reply, SendCommit(is_fitted));
  return reply.fitted();
}

}  // namespace fovea
