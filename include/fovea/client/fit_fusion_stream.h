#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "fovea/client/connection.h"
#include "fovea/frame/gaze_point.h"
#include "fovea/frame/picture.h"
#include "fovea/v1/saliency_service.pb.h"

namespace fovea {

// Fits a fusion on the server: BeginItem() and Send() its frames, for each clip or still, and then Commit(). Destroying
// it earlier stores nothing. An error may concern an earlier frame. For one thread, but for Cancel().
class FitFusionStream {
 public:
  // At most `max_unanswered` frames are on the server at once; 0 leaves that to the server.
  static absl::StatusOr<FitFusionStream> Open(const Connection& connection, const v1::FitFusionRequest::Open& open,
                                              int max_unanswered = 0);

  absl::Status BeginItem(const std::string& set);

  // Shrinks the picture to what the server needs.
  absl::Status Send(const TimedPicture& timed, std::span<const GazePoint> gaze);

  // `on_progress` is given the share of the fit that is done.
  absl::StatusOr<v1::FittedFusion> Commit(const std::function<void(double)>& on_progress = [](double) {});

  void Cancel() { call_->Cancel(); }

 private:
  absl::Status Write(const v1::FitFusionRequest& request);
  absl::StatusOr<v1::FitFusionResponse> Read();
  absl::Status AwaitAnswers(int still_unanswered);

  std::unique_ptr<ClientCall> call_;
  int long_side_ = 0;
  int window_ = 1;
  int unanswered_ = 0;
  uint32_t next_index_ = 0;
};

}  // namespace fovea
