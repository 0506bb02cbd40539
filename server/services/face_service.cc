#include "server/models/face_models.h"
#include "server/sessions/frame_session.h"
#include "server/sessions/open_pipeline.h"
#include "server/sessions/resume_state.h"
#include "src/payload/face.h"
#include "src/payload/rank_order.h"

namespace fovea {
namespace {

class FaceDetectSession : public FrameSession<v1::DetectRequest, v1::DetectResponse> {
 public:
  using FrameSession::FrameSession;

 private:
  absl::Status Open(const v1::DetectRequest::Open& open, v1::StreamInfo& info) override {
    FOVEA_ASSIGN_OR_RETURN(resume_, ResumeState::FromToken(open.resume_token()));
    FOVEA_ASSIGN_OR_RETURN(const FaceFinder faces,
                           OpenFaces(open.options(), {.stills = open.stills(), .explain = open.explain()},
                                     context().catalogue, resume_.pins()));
    const auto make_pipeline = [faces](bool /*headless_still*/) {
      Pipeline pipeline(DensityMaker(), /*fixations=*/0);
      pipeline.AddFaces(faces);
      return pipeline;
    };
    NeedDetail(pipeline_.emplace(make_pipeline, open.stills()).detail());
    resume_.Describe(info);
    return absl::OkStatus();
  }

  std::unique_ptr<Job> JobFor(ReceivedFrame received) override {
    return pipeline_->JobFor(std::move(received), context().metrics, std::bind_front(&FaceDetectSession::Answer, this));
  }

  std::string Answer(v1::FrameStatus status, const Prediction* prediction) {
    v1::DetectResponse response;
    v1::FrameFaces& answer = *response.mutable_faces();
    *answer.mutable_frame() = std::move(status);
    if (prediction != nullptr) {
      *answer.mutable_faces() = ToProto(prediction->faces, prediction->display_size);
      for (const FiringMap& map : prediction->firing) *answer.add_firing() = ToProto(map);
    }
    if (!pipeline_->stills()) resume_.CarryOn(*answer.mutable_faces());
    response.set_resume_token(resume_.TakeNewToken());
    return response.SerializeAsString();
  }

  ResumeState resume_;
  std::optional<OpenPipeline> pipeline_;
};

}  // namespace

std::vector<Route> FaceServiceRoutes() {
  return {RouteTo<v1::DetectRequest, FaceDetectSession>(), FaceTrainingRoute()};
}

}  // namespace fovea
