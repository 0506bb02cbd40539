#include "fovea/v1/saliency_service.pb.h"
#include "fovea/wire/map.h"
#include "server/sessions/frame_session.h"
#include "server/sessions/open_models.h"
#include "server/sessions/pipeline_job.h"

namespace fovea {
namespace {

class ComputeSession : public FrameSession<v1::ComputeRequest, v1::ComputeResponse> {
 public:
  using FrameSession::FrameSession;

 private:
  absl::Status Open(const v1::ComputeRequest::Open& open, v1::StreamInfo& info) override {
    auto models = open.models();
    if (models.empty()) models.Add();
    FOVEA_ASSIGN_OR_RETURN(DensityMaker densities, OpenModels(models, context().catalogue, info));
    pipeline_.emplace(std::move(densities), /*fixations=*/0);
    return absl::OkStatus();
  }

  std::unique_ptr<Job> JobFor(Arrival arrival) override {
    return MakePipelineJob(*pipeline_, std::move(arrival), context().metrics, Answer);
  }

  static std::string Answer(v1::FrameStatus status, const Prediction* prediction) {
    v1::ComputeResponse response;
    *response.mutable_maps()->mutable_frame() = std::move(status);
    if (prediction != nullptr) {
      for (const Density& density : prediction->densities) *response.mutable_maps()->add_maps() = ToProto(density.map);
    }
    return response.SerializeAsString();
  }

  std::optional<Pipeline> pipeline_;
};

}  // namespace

std::vector<Route> SaliencyServiceRoutes() {
  return {RouteTo<v1::ComputeRequest, ComputeSession>(), ScoreRoute(), FitFusionRoute()};
}

}  // namespace fovea
