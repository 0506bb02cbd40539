#include "fovea/payload/face.h"
#include "fovea/payload/rank_order.h"
#include "server/models/face_models.h"
#include "server/sessions/frame_session.h"
#include "server/sessions/pipeline_job.h"

namespace fovea {
namespace {

class FaceDetectSession : public FrameSession<v1::DetectRequest, v1::DetectResponse> {
 public:
  using FrameSession::FrameSession;

 private:
  absl::Status Open(const v1::DetectRequest::Open& open, v1::StreamInfo& info) override {
    const FaceUse use = open.explain() ? FaceUse::kExplainedStream : FaceUse::kStream;
    FOVEA_ASSIGN_OR_RETURN(OpenFaces faces, OpenFaces::Create(open.options(), context().catalogue, use));
    info.add_models(faces.model);
    pipeline_.AddFaces(std::move(faces.finder));
    NeedDetail(pipeline_.detail());
    return absl::OkStatus();
  }

  std::unique_ptr<Job> JobFor(Arrival arrival) override {
    return MakePipelineJob(pipeline_, std::move(arrival), context().metrics, Answer);
  }

  static std::string Answer(v1::FrameStatus status, const Prediction* prediction) {
    v1::DetectResponse response;
    v1::FrameFaces& answer = *response.mutable_faces();
    *answer.mutable_frame() = std::move(status);
    if (prediction != nullptr) {
      *answer.mutable_faces() = ToProto(prediction->faces, prediction->display_size);
      for (const FiringMap& map : prediction->firing) *answer.add_firing() = ToProto(map);
    }
    return response.SerializeAsString();
  }

  Pipeline pipeline_{DensityMaker(), /*fixations=*/0};
};

}  // namespace

std::vector<Route> FaceServiceRoutes() {
  return {RouteTo<v1::DetectRequest, FaceDetectSession>(), FaceTrainingRoute()};
}

}  // namespace fovea
