#pragma once

#include <deque>

#include "fovea/client/frame_stream.h"
#include "fovea/client/training_stream.h"
#include "fovea/v1/trajectory_service.pb.h"

namespace fovea {

using AnticipateStream = FrameStream<v1::AnticipateRequest, v1::AnticipateResponse, v1::AnticipatedBalls>;

// Anticipate, for measured positions. After a server failure or an idle timeout, it opens a new call with the same
// version of the model, and sends the latest samples again as a warm-up. Destroying it cancels it. Not thread-safe.
class SampleStream {
 public:
  static absl::StatusOr<SampleStream> Open(const Connection& connection, const v1::AnticipateRequest::Open& open);

  // One ball for each sample. The first answer after an outage has `frame.reset` set to RESET_RESUMED.
  absl::StatusOr<std::shared_ptr<v1::AnticipatedBalls>> Anticipate(v1::BallSamples batch);

 private:
  using Reply = std::shared_ptr<v1::AnticipateResponse>;

  explicit SampleStream(Connection connection) : connection_(std::move(connection)) {}

  absl::Status StartCall();
  absl::StatusOr<Reply> Exchange(const v1::AnticipateRequest& request);

  Connection connection_;
  v1::AnticipateRequest open_;
  std::deque<v1::BallSamples::Sample> warm_up_;
  std::unique_ptr<ClientCall> call_;  // Null once it has failed.
};

// Trains a trajectory model: Send() samples or frames, and Commit().
class TrajectoryTraining : public TrainingStream<v1::TrajectoryServiceTrainRequest, v1::TrajectoryServiceTrainResponse,
                                                 &v1::TrajectoryServiceTrainResponse::taken> {
 public:
  // At most `max_unanswered` requests are on the server at once; 0 leaves that to the server.
  static absl::StatusOr<TrajectoryTraining> Open(const Connection& connection,
                                                 const v1::TrajectoryServiceTrainRequest::Open& open,
                                                 int max_unanswered = 0);

  absl::Status Send(v1::BallSamples batch);
  // Shrinks the picture to what the server needs.
  absl::Status Send(const TimedPicture& timed, uint32_t index);

  absl::StatusOr<v1::ModelVersion> Commit();
};

}  // namespace fovea
