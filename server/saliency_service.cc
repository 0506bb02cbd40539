#include "fovea/v1/saliency_service.pb.h"
#include "fovea/wire/map.h"
#include "server/catalogue.h"
#include "server/frame_session.h"
#include "server/pipeline_job.h"

namespace fovea {
namespace {

constexpr int kMaxModels = 32;

class ComputeSession : public FrameSession<v1::ComputeRequest, v1::ComputeResponse> {
 public:
  using FrameSession::FrameSession;

 private:
  absl::Status Open(const v1::ComputeRequest::Open& open, v1::StreamInfo& info) override {
    if (open.models_size() > kMaxModels)
      return InvalidArgument("models has {} entries; the limit is {}", open.models_size(), kMaxModels);
    auto models = open.models();
    if (models.empty()) models.Add();
    std::vector<Fusion> fusions;
    for (const v1::SaliencyModel& model : models) {
      FOVEA_ASSIGN_OR_RETURN(NamedFusion named, context().catalogue.ResolveModel(model));
      info.add_models(named.name);
      fusions.push_back(std::move(named.fusion));
    }
    FOVEA_ASSIGN_OR_RETURN(DensityMaker densities, DensityMaker::Create(std::move(fusions)));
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

std::vector<Route> SaliencyServiceRoutes() { return {RouteTo<v1::ComputeRequest, ComputeSession>()}; }

}  // namespace fovea
