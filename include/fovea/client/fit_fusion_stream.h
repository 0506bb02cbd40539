#pragma once

#include "fovea/client/training_stream.h"
#include "fovea/v1/saliency_service.pb.h"

namespace fovea {

// Fits a fusion on the server: BeginItem() and Send() its frames, for each clip or still, and then Commit().
class FitFusionStream
    : public TrainingStream<v1::FitFusionRequest, v1::FitFusionResponse, &v1::FitFusionResponse::frame> {
 public:
  // At most `max_unanswered` frames are on the server at once; 0 leaves that to the server.
  static absl::StatusOr<FitFusionStream> Open(const Connection& connection, const v1::FitFusionRequest::Open& open,
                                              int max_unanswered = 0);

  absl::Status BeginItem(const std::string& set);

  // Shrinks the picture to what the server needs.
  absl::Status Send(const TimedPicture& timed, std::span<const GazePoint> gaze);

  // `on_progress` is given the share of the fit that is done.
  absl::StatusOr<v1::FittedFusion> Commit(const std::function<void(double)>& on_progress = [](double) {});

 private:
  uint32_t next_index_ = 0;
};

}  // namespace fovea
