#include "fovea/v1/saliency_service.pb.h"
#include "fovea/wire/convert.h"
#include "server/sessions/frame_session.h"
#include "server/sessions/open_models.h"
#include "server/sessions/open_pipeline.h"

namespace fovea {
namespace {

class ComputeSession : public FrameSession<v1::ComputeRequest, v1::ComputeResponse> {
 public:
  using FrameSession::FrameSession;

 private:
  absl::Status Open(const v1::ComputeRequest::Open& open, v1::StreamInfo& info) override {
    auto models = open.models();
    if (models.empty()) models.Add();
    FOVEA_ASSIGN_OR_RETURN(const DensityMaker densities,
                           OpenModels(models, context().catalogue, info, open.resume_token()));
    pipeline_.emplace([densities](bool /*headless_still*/) { return Pipeline(densities, /*fixations=*/0); },
                      open.stills());
    return absl::OkStatus();
  }

  std::unique_ptr<Job> JobFor(ReceivedFrame received) override {
    return pipeline_->JobFor(std::move(received), context().metrics, Answer);
  }

  static std::string Answer(v1::FrameStatus status, const Prediction* prediction) {
    v1::ComputeResponse response;
    *response.mutable_maps()->mutable_frame() = std::move(status);
    if (prediction != nullptr) {
      for (const Density& density : prediction->densities) *response.mutable_maps()->add_maps() = ToProto(density.map);
    }
    return response.SerializeAsString();
  }

  std::optional<OpenPipeline> pipeline_;
};

}  // namespace

std::vector<Route> SaliencyServiceRoutes() {
  return {RouteTo<v1::ComputeRequest, ComputeSession>(), ScoreRoute(), FitFusionRoute()};
}

}  // namespace fovea
