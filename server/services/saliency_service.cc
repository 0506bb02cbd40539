#include "fovea/v1/saliency_service.pb.h"
#include "fovea/wire/convert.h"
#include "server/sessions/frame_session.h"

namespace fovea {
namespace {

class ComputeSession : public FrameSession<v1::ComputeRequest, v1::ComputeResponse> {
 public:
  using FrameSession::FrameSession;

 private:
  absl::Status Open(const v1::ComputeRequest::Open& open, v1::StreamInfo& /*info*/) override {
    return engine().Open({.analyses = {"map"}, .saliency = FromProto(open.models())}, open.stills());
  }

  absl::Status Answer(v1::FrameStatus status, const Prediction* prediction, Answers& answers) override {
    v1::ComputeResponse response;
    *response.mutable_maps()->mutable_frame() = std::move(status);
    if (prediction != nullptr) {
      for (const Density& density : prediction->densities) *response.mutable_maps()->add_maps() = ToProto(density.map);
    }
    return Reply(response, answers);
  }
};

}  // namespace

std::vector<Route> SaliencyServiceRoutes() {
  return {RouteTo<v1::ComputeRequest, ComputeSession>(), ScoreRoute(), FitFusionRoute()};
}

}  // namespace fovea
