#include <chrono>

#include "fovea/base/status.h"
#include "server/services/predictor.h"
#include "server/sessions/frame_intake.h"

namespace fovea {
namespace {

constexpr int kMaxStillsInCall = 64;

// Takes the stills one after another, so that it holds one picture at a time.
class PredictImagesJob : public Job {
 public:
  PredictImagesJob(v1::PredictImagesRequest request, const SessionContext& context)
      : request_(std::move(request)), context_(context) {}

  void Measure() override {
    constexpr std::chrono::milliseconds kSlice(4);
    const auto end = std::chrono::steady_clock::now() + kSlice;
    while (has_more_to_measure() && std::chrono::steady_clock::now() < end) status_ = PredictNext();
  }
  bool has_more_to_measure() const override {
    return status_.ok() && response_.predictions_size() < request_.frames_size();
  }

  absl::Status Update(Answers& answers) override {
    if (status_.ok()) answers.push_back(response_.SerializeAsString());
    return status_;
  }

 private:
  absl::Status OpenPredictor() {
    FOVEA_ASSIGN_OR_RETURN(ResumeState resume, ResumeState::FromToken(request_.resume_token()));
    FOVEA_ASSIGN_OR_RETURN(predictor_, Predictor::Create(request_.options(), /*stills=*/true, context_, resume));
    *response_.mutable_models() = resume.pins().names();
    return absl::OkStatus();
  }

  absl::Status PredictNext() {
    if (predictor_ == nullptr) FOVEA_RETURN_IF_ERROR(OpenPredictor());
    OpenPipeline& pipeline = predictor_->pipeline();
    v1::Frame& still = *request_.mutable_frames(response_.predictions_size());
    v1::Prediction& answer = *response_.add_predictions();
    const std::unique_ptr<Job> job =
        pipeline.HoldingJobFor(ReceiveFrame(std::move(still), context_, pipeline.detail()), context_.metrics,
                               [&](v1::FrameStatus status, const Prediction* prediction, Answers&) {
                                 answer = predictor_->Answer(std::move(status), prediction);
                                 return absl::OkStatus();
                               });
    job->Prepare();
    job->Plan();
    job->Gather();
    job->Measure();
    Answers none;
    FOVEA_RETURN_IF_ERROR(job->Update(none));
    lease_ = {context_.budget, lease_.bytes() + static_cast<int64_t>(answer.ByteSizeLong())};
    return absl::OkStatus();
  }

  v1::PredictImagesRequest request_;
  const SessionContext& context_;
  std::unique_ptr<Predictor> predictor_;
  v1::PredictImagesResponse response_;
  ByteBudget::Lease lease_;  // For the response.
  absl::Status status_;
};

class PredictImagesSession : public SessionOf<v1::PredictImagesRequest> {
 public:
  explicit PredictImagesSession(const SessionContext& context) : context_(context) {}

 private:
  InputOr Take(v1::PredictImagesRequest request) override {
    if (request.frames().empty() || request.frames_size() > kMaxStillsInCall) {
      return InvalidArgument("frames has {} stills; a call takes from 1 to {}", request.frames_size(),
                             kMaxStillsInCall);
    }
    return MakeInput([this, request = std::move(request)]() mutable {
      return OneJob(std::make_unique<PredictImagesJob>(std::move(request), context_));
    });
  }

  SessionContext context_;
};

}  // namespace

Route PredictImagesRoute() { return RouteTo<v1::PredictImagesRequest, PredictImagesSession>(); }

}  // namespace fovea
