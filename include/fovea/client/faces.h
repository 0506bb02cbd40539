// FaceService.
#pragma once

#include <span>

#include "fovea/client/frame_stream.h"
#include "fovea/v1/face_service.pb.h"

namespace fovea {

using DetectStream = FrameStream<v1::DetectRequest, v1::DetectResponse, v1::FrameFaces>;

// Trains a rank-order model on the server. Destroying it before Commit() stores nothing. For one thread.
class FaceTraining {
 public:
  using Answer = v1::FaceServiceTrainResponse::Example;

  // Without a request id it makes a fresh one; give your own to repeat a training safely.
  static absl::StatusOr<FaceTraining> Open(const Connection& connection, const std::string& name,
                                           const std::string& request_id = "");

  // Waits for the answer. A bad picture is an error, after which training may go on.
  absl::StatusOr<Answer> Add(const Picture& picture, std::span<const v1::Face> faces);
  absl::StatusOr<Answer> Add(v1::Frame still, std::span<const v1::Face> faces);

  absl::StatusOr<v1::ModelVersion> Commit();

 private:
  absl::StatusOr<v1::FaceServiceTrainResponse> Ask(v1::FaceServiceTrainRequest request);

  std::unique_ptr<ClientCall> call_;
  int long_side_ = 0;
};

}  // namespace fovea
