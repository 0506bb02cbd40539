#include "fovea/client/trajectories.h"

namespace fovea {
namespace {

// One batch, and about what a stream remembers of its scene.
constexpr size_t kWarmUpSamples = 4096;
// A poison batch, which crashes any server that gets it, must not be sent to every replica.
constexpr int kMaxCallsForABatch = 3;

}  // namespace

absl::StatusOr<SampleStream> SampleStream::Open(const Connection& connection, const v1::AnticipateRequest::Open& open) {
  SampleStream stream(connection);
  *stream.open_.mutable_open() = open;
  FOVEA_RETURN_IF_ERROR(WithRetries(connection, [&] { return stream.StartCall(); }));
  return stream;
}

absl::Status SampleStream::StartCall() {
  call_ = connection_.Start(*v1::AnticipateRequest::descriptor());
  FOVEA_ASSIGN_OR_RETURN(const Reply reply, Exchange(open_));
  open_.mutable_open()->set_resume_token(reply->opened().resume_token());
  if (warm_up_.empty()) return absl::OkStatus();
  v1::AnticipateRequest request;
  request.mutable_samples()->mutable_samples()->Add(warm_up_.begin(), warm_up_.end());
  return Exchange(request).status();
}

// The reply lies in an arena, since each of its balls has a dozen small parts.
absl::StatusOr<SampleStream::Reply> SampleStream::Exchange(const v1::AnticipateRequest& request) {
  const auto arena = std::make_shared<google::protobuf::Arena>();
  Reply reply(arena, google::protobuf::Arena::CreateMessage<v1::AnticipateResponse>(arena.get()));
  call_->Write(request);
  const absl::Status status = call_->ReadReply(*reply);
  if (status.ok()) return reply;
  call_.reset();
  return status;
}

absl::StatusOr<std::shared_ptr<v1::AnticipatedBalls>> SampleStream::Anticipate(v1::BallSamples batch) {
  v1::AnticipateRequest request;
  *request.mutable_samples() = std::move(batch);
  int calls = 0;
  const auto attempt = [&]() -> absl::StatusOr<Reply> {
    if (call_ != nullptr) return Exchange(request);
    if (calls == kMaxCallsForABatch) {
      return Error(absl::StatusCode::kAborted, "the stream broke {} times at the same samples", calls + 1);
    }
    FOVEA_RETURN_IF_ERROR(WithContext(StartCall(), "the stream could not be resumed"));
    ++calls;
    return Exchange(request);
  };
  absl::StatusOr<Reply> reply = attempt();
  const bool was_idle = IsIdleTimeout(reply.status());
  Retry retry(connection_, /*was_admitted=*/was_idle);
  if (was_idle) reply = attempt();
  while (retry.Again(reply.status())) reply = attempt();
  FOVEA_ASSIGN_OR_RETURN(const Reply response, std::move(reply));
  if (response->balls().balls_size() != request.samples().samples_size()) {
    return absl::InternalError("the server did not give one answer for each sample");
  }
  if (calls > 0) response->mutable_balls()->mutable_frame()->set_reset(v1::RESET_RESUMED);
  std::ranges::move(*request.mutable_samples()->mutable_samples(), std::back_inserter(warm_up_));
  while (warm_up_.size() > kWarmUpSamples) warm_up_.pop_front();
  return std::shared_ptr<v1::AnticipatedBalls>(response, response->mutable_balls());
}

absl::StatusOr<TrajectoryTraining> TrajectoryTraining::Open(const Connection& connection,
                                                            const v1::TrajectoryServiceTrainRequest::Open& open,
                                                            int max_unanswered) {
  TrajectoryTraining training;
  FOVEA_RETURN_IF_ERROR(training.Start(connection, open, max_unanswered));
  return training;
}

absl::Status TrajectoryTraining::Send(v1::BallSamples batch) {
  v1::TrajectoryServiceTrainRequest request;
  *request.mutable_samples() = std::move(batch);
  return SendExample(request);
}

absl::Status TrajectoryTraining::Send(const TimedPicture& timed, uint32_t index) {
  v1::TrajectoryServiceTrainRequest request;
  *request.mutable_frame() = Shrunk(timed, index);
  return SendExample(request);
}

absl::StatusOr<v1::ModelVersion> TrajectoryTraining::Commit() {
  FOVEA_ASSIGN_OR_RETURN(const auto reply, SendCommit(&v1::TrajectoryServiceTrainResponse::has_trained));
  return reply.trained();
}

}  // namespace fovea
