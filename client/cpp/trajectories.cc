#include "fovea/client/trajectories.h"

#include "fovea/client/retry.h"
#include "fovea/wire/convert.h"

namespace fovea {
namespace {

// One batch, and about what a stream remembers of its scene.
constexpr size_t kWarmUpSamples = 4096;
// Samples that bring down every server which they reach must not be taken to them all.
constexpr int kMostCallsForABatch = 3;

// A write that fails is not reported: the next read tells why.
absl::StatusOr<v1::TrajectoryServiceTrainResponse> ReadTrajectoryTrainingReply(ClientCall& call) {
  v1::TrajectoryServiceTrainResponse reply;
  FOVEA_RETURN_IF_ERROR(call.ReadReply(reply));
  return reply;
}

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
    if (calls == kMostCallsForABatch) {
      return Error(absl::StatusCode::kAborted, "the stream broke {} times at the same samples", calls + 1);
    }
    FOVEA_RETURN_IF_ERROR(WithContext(StartCall(), "the stream could not be resumed"));
    ++calls;
    return Exchange(request);
  };
  absl::StatusOr<Reply> reply = attempt();
  const bool was_idle = IsIdleTimeout(reply.status());
  Retry retry(connection_, /*had_a_place=*/was_idle);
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
  training.call_ = connection.Start(*v1::TrajectoryServiceTrainRequest::descriptor());
  v1::TrajectoryServiceTrainRequest request;
  *request.mutable_open() = open;
  training.call_->Write(request);
  FOVEA_ASSIGN_OR_RETURN(const auto reply, ReadTrajectoryTrainingReply(*training.call_));
  training.long_side_ = static_cast<int>(reply.opened().long_side());
  training.window_ = std::max(1, max_unanswered > 0 ? max_unanswered : static_cast<int>(reply.opened().window()));
  return training;
}

absl::Status TrajectoryTraining::Send(v1::BallSamples batch) {
  v1::TrajectoryServiceTrainRequest request;
  *request.mutable_samples() = std::move(batch);
  return SendAndAwaitRoom(request);
}

absl::Status TrajectoryTraining::Send(const TimedPicture& timed, uint32_t index) {
  v1::TrajectoryServiceTrainRequest request;
  *request.mutable_frame() = ShrunkToProto(timed, long_side_, index);
  return SendAndAwaitRoom(request);
}

absl::StatusOr<v1::ModelVersion> TrajectoryTraining::Commit() {
  FOVEA_RETURN_IF_ERROR(AwaitAnswers(0));  // So that a bad frame is known before anything is stored.
  v1::TrajectoryServiceTrainRequest request;
  request.mutable_commit();
  call_->Write(request);
  call_->CloseWriting();
  FOVEA_ASSIGN_OR_RETURN(const auto reply, ReadTrajectoryTrainingReply(*call_));
  v1::TrajectoryServiceTrainResponse none;
  call_->Read(none).IgnoreError();  // Lets the call end well. The version is stored, however it ends.
  return reply.trained();
}

absl::Status TrajectoryTraining::SendAndAwaitRoom(const v1::TrajectoryServiceTrainRequest& request) {
  ++unanswered_;
  return AwaitAnswers(call_->Write(request) ? window_ - 1 : 0);
}

absl::Status TrajectoryTraining::AwaitAnswers(int still_unanswered) {
  for (; unanswered_ > still_unanswered; --unanswered_) {
    FOVEA_ASSIGN_OR_RETURN(const auto reply, ReadTrajectoryTrainingReply(*call_));
    FOVEA_RETURN_IF_ERROR(
        WithContext(FromProto(reply.taken().error()), fmt::format("frame {}", reply.taken().index())));
  }
  return absl::OkStatus();
}

}  // namespace fovea
