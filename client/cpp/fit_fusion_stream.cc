#include "fovea/client/fit_fusion_stream.h"

#include <algorithm>

#include "fovea/base/status.h"
#include "fovea/wire/convert.h"
#include "src/wire/human_gaze.h"

namespace fovea {

absl::StatusOr<FitFusionStream> FitFusionStream::Open(const Connection& connection,
                                                      const v1::FitFusionRequest::Open& open, int max_unanswered) {
  FitFusionStream stream;
  stream.call_ = connection.Start(*v1::FitFusionRequest::descriptor());
  v1::FitFusionRequest request;
  *request.mutable_open() = open;
  FOVEA_RETURN_IF_ERROR(stream.Write(request));
  FOVEA_ASSIGN_OR_RETURN(const v1::FitFusionResponse response, stream.Read());
  stream.long_side_ = static_cast<int>(response.opened().long_side());
  stream.window_ = std::max(1, max_unanswered > 0 ? max_unanswered : static_cast<int>(response.opened().window()));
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
  *request.mutable_frame()->mutable_frame() = ShrunkToProto(timed, long_side_, next_index_++);
  *request.mutable_frame()->mutable_gaze() = ToProto(gaze);
  FOVEA_RETURN_IF_ERROR(Write(request));
  ++unanswered_;
  return AwaitAnswers(window_ - 1);
}

absl::StatusOr<v1::FittedFusion> FitFusionStream::Commit(const std::function<void(double)>& on_progress) {
  FOVEA_RETURN_IF_ERROR(AwaitAnswers(0));  // So that a bad frame is known before anything is stored.
  v1::FitFusionRequest request;
  request.mutable_commit();
  FOVEA_RETURN_IF_ERROR(Write(request));
  call_->CloseWriting();
  while (true) {
    FOVEA_ASSIGN_OR_RETURN(const v1::FitFusionResponse response, Read());
    if (!response.has_fitted()) {
      on_progress(response.progress());
      continue;
    }
    Read().IgnoreError();  // Lets the call end well. The version is stored, however it ends.
    return response.fitted();
  }
}

// The reason that a write fails comes after the replies that are still unread.
absl::Status FitFusionStream::Write(const v1::FitFusionRequest& request) {
  if (call_->Write(request)) return absl::OkStatus();
  while (true) FOVEA_RETURN_IF_ERROR(Read().status());
}

absl::StatusOr<v1::FitFusionResponse> FitFusionStream::Read() {
  v1::FitFusionResponse response;
  FOVEA_RETURN_IF_ERROR(call_->ReadReply(response));
  return response;
}

absl::Status FitFusionStream::AwaitAnswers(int still_unanswered) {
  while (unanswered_ > still_unanswered) {
    FOVEA_ASSIGN_OR_RETURN(const v1::FitFusionResponse response, Read());
    --unanswered_;
    const v1::FrameStatus& frame = response.frame();
    FOVEA_RETURN_IF_ERROR(WithContext(FromProto(frame.error()), fmt::format("frame {}", frame.index())));
  }
  return absl::OkStatus();
}

}  // namespace fovea
