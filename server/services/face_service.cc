#include "server/sessions/frame_session.h"
#include "src/payload/face.h"
#include "src/payload/rank_order.h"

namespace fovea {
namespace {

class FaceDetectSession : public FrameSession<v1::DetectRequest, v1::DetectResponse> {
 public:
  using FrameSession::FrameSession;

 private:
  absl::Status Open(const v1::DetectRequest::Open& open, v1::StreamInfo& /*info*/) override {
    AnalyzerOptions options{.analyses = {"faces"}, .faces = FromProto(open.options())};
    options.faces.explain = open.explain();
    return engine().Open(options, open.stills());
  }

  absl::Status Answer(v1::FrameStatus status, const Prediction* prediction, Answers& answers) override {
    v1::DetectResponse response;
    v1::FrameFaces& answer = *response.mutable_faces();
    *answer.mutable_frame() = std::move(status);
    if (prediction != nullptr) {
      *answer.mutable_faces() = ToProto(prediction->faces, prediction->display_size);
      for (const FiringMap& map : prediction->firing) *answer.add_firing() = ToProto(map);
    }
    response.set_resume_token(engine().resume().TakeNewToken());
    return Reply(response, answers);
  }
};

}  // namespace

std::vector<Route> FaceServiceRoutes() {
  return {RouteTo<v1::DetectRequest, FaceDetectSession>(), FaceTrainingRoute()};
}

}  // namespace fovea
