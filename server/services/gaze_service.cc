#include "fovea/v1/gaze_service.pb.h"
#include "fovea/wire/convert.h"
#include "server/services/predictor.h"
#include "server/sessions/frame_session.h"
#include "server/sessions/resume_state.h"

namespace fovea {
namespace {

class PredictSession : public FrameSession<v1::PredictRequest, v1::PredictResponse> {
 public:
  using FrameSession::FrameSession;

 private:
  absl::Status Open(const v1::PredictRequest::Open& open, v1::StreamInfo& info) override {
    FOVEA_ASSIGN_OR_RETURN(resume_, ResumeState::FromToken(open.resume_token()));
    FOVEA_ASSIGN_OR_RETURN(predictor_, Predictor::Create(open.options(), open.stills(), context(), resume_));
    NeedDetail(predictor_->pipeline().detail());
    resume_.Describe(info);
    return absl::OkStatus();
  }

  std::unique_ptr<Job> JobFor(ReceivedFrame received) override {
    return predictor_->pipeline().JobFor(std::move(received), context().metrics,
                                         std::bind_front(&PredictSession::Answer, this));
  }

  std::string Answer(v1::FrameStatus status, const Prediction* prediction) {
    v1::PredictResponse response;
    v1::Prediction& answer = *response.mutable_prediction() = predictor_->Answer(std::move(status), prediction);
    if (!predictor_->pipeline().stills()) resume_.CarryOn(answer);
    response.set_resume_token(resume_.TakeNewToken());
    return response.SerializeAsString();
  }

  ResumeState resume_;
  std::unique_ptr<Predictor> predictor_;
};

class PredictImageSession : public SessionOf<v1::PredictImageRequest> {
 public:
  explicit PredictImageSession(const SessionContext& context) : context_(context) {}

 private:
  InputOr Take(v1::PredictImageRequest request) override {
    return MakeInput([this, request = std::move(request)]() mutable -> absl::StatusOr<Jobs> {
      FOVEA_ASSIGN_OR_RETURN(predictor_, Predictor::Create(request.options(), /*stills=*/true, context_, resume_));
      OpenPipeline& pipeline = predictor_->pipeline();
      ReceivedFrame received = ReceiveFrame(std::move(*request.mutable_frame()), context_, pipeline.detail());
      return OneJob(
          pipeline.JobFor(std::move(received), context_.metrics, std::bind_front(&PredictImageSession::Answer, this)));
    });
  }

  absl::StatusOr<std::string> Answer(v1::FrameStatus status, const Prediction* prediction) {
    if (status.has_error()) return FromProto(status.error());
    v1::PredictImageResponse response;
    *response.mutable_prediction() = predictor_->Answer(std::move(status), prediction);
    *response.mutable_models() = resume_.pins().names();
    return response.SerializeAsString();
  }

  SessionContext context_;
  ResumeState resume_;
  std::unique_ptr<Predictor> predictor_;
};

}  // namespace

std::vector<Route> GazeServiceRoutes() {
  return {RouteTo<v1::PredictRequest, PredictSession>(), RouteTo<v1::PredictImageRequest, PredictImageSession>(),
          PredictImagesRoute(), PlanCropRoute()};
}

}  // namespace fovea
