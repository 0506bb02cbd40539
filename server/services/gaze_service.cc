#include "fovea/v1/gaze_service.pb.h"
#include "fovea/wire/status.h"
#include "server/services/predictor.h"
#include "server/sessions/frame_session.h"
#include "server/sessions/pipeline_job.h"

namespace fovea {
namespace {

class PredictSession : public FrameSession<v1::PredictRequest, v1::PredictResponse> {
 public:
  using FrameSession::FrameSession;

 private:
  absl::Status Open(const v1::PredictRequest::Open& open, v1::StreamInfo& info) override {
    FOVEA_ASSIGN_OR_RETURN(predictor_, Predictor::Create(open.options(), context(), FaceUse::kStream));
    *info.mutable_models() = predictor_->Models();
    NeedDetail(predictor_->pipeline.detail());
    return absl::OkStatus();
  }

  std::unique_ptr<Job> JobFor(Arrival arrival) override {
    return MakePipelineJob(predictor_->pipeline, std::move(arrival), context().metrics,
                           std::bind_front(&PredictSession::Answer, this));
  }

  std::string Answer(v1::FrameStatus status, const Prediction* prediction) const {
    v1::PredictResponse response;
    *response.mutable_prediction() = predictor_->Answer(std::move(status), prediction);
    return response.SerializeAsString();
  }

  std::unique_ptr<Predictor> predictor_;
};

class PredictImageSession : public SessionOf<v1::PredictImageRequest> {
 public:
  explicit PredictImageSession(const SessionContext& context) : context_(context) {}

 private:
  InputOr Take(v1::PredictImageRequest request) override {
    return MakeInput([this, request = std::move(request)]() mutable -> absl::StatusOr<Jobs> {
      FOVEA_ASSIGN_OR_RETURN(predictor_, Predictor::ForStill(request.options(), request.frame(), context_));
      Arrival arrival = ArrivalOf(std::move(*request.mutable_frame()), context_, predictor_->pipeline.detail());
      return OneJob(MakePipelineJob(predictor_->pipeline, std::move(arrival), context_.metrics,
                                    std::bind_front(&PredictImageSession::Answer, this)));
    });
  }

  absl::StatusOr<std::string> Answer(v1::FrameStatus status, const Prediction* prediction) const {
    if (status.has_error()) return FromProto(status.error());
    v1::PredictImageResponse response;
    *response.mutable_prediction() = predictor_->Answer(std::move(status), prediction);
    *response.mutable_models() = predictor_->Models();
    return response.SerializeAsString();
  }

  SessionContext context_;
  std::unique_ptr<Predictor> predictor_;
};

}  // namespace

std::vector<Route> GazeServiceRoutes() {
  return {RouteTo<v1::PredictRequest, PredictSession>(), RouteTo<v1::PredictImageRequest, PredictImageSession>(),
          PredictImagesRoute(), PlanCropRoute()};
}

}  // namespace fovea
