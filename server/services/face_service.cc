#include <utility>

#include "fovea/base/status.h"
#include "server/frames/frame_intake.h"
#include "server/sessions/frame_session.h"
#include "server/sessions/training_session.h"
#include "src/payload/face.h"
#include "src/payload/model.h"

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

constexpr Detail kFaceTrainingDetail = Detail::k11264;
constexpr int kMaxFacesInExample = 4096;

// Learns from one picture, a face in each slice, and adds that to the stream's sums.
class FaceExampleJob : public Job {
 public:
  FaceExampleJob(RankOrderTrainer& total, ReceivedFrame received, FaceProtos faces, RpcMetrics& metrics)
      : total_(total), received_(std::move(received)), faces_(std::move(faces)), metrics_(metrics) {}

  void Prepare() override { frame_ = received_.Load(metrics_).frame; }

  void Measure() override {
    if (!has_more_to_measure()) return;
    const cv::Mat1b& gray = frame_->DetailedGray(kFaceTrainingDetail);
    const cv::Size2f size = gray.size(), display = frame_->display_size();
    const v1::Face& face = faces_[next_++];
    const cv::Point2f scale(size.width / display.width, size.height / display.height);
    problem_.Update(face.has_landmarks() ? own_.Add(gray, MoveFace(FromProto(face), scale))
                                         : InvalidArgument("the face has no landmarks"));
  }
  bool has_more_to_measure() const override { return frame_ && next_ < faces_.size(); }

  absl::Status Update(Answers& answers) override {
    total_.Merge(own_);
    v1::FaceServiceTrainResponse response;
    v1::FaceServiceTrainResponse::Example& answer = *response.mutable_example();
    *answer.mutable_frame() = std::move(received_.status());
    answer.set_used(own_.faces());
    answer.set_problem(std::string(Message(problem_)));
    answers.push_back(response.SerializeAsString());
    return absl::OkStatus();
  }

 private:
  RankOrderTrainer& total_;
  ReceivedFrame received_;
  FaceProtos faces_;
  RpcMetrics& metrics_;
  std::shared_ptr<const Frame> frame_;
  int next_ = 0;
  RankOrderTrainer own_;
  absl::Status problem_;
};

class FaceTrainingSession : public TrainingSession<v1::FaceServiceTrainRequest> {
 public:
  explicit FaceTrainingSession(const SessionContext& context)
      : TrainingSession("training takes one `open`, then examples, then one `commit`"), context_(context) {}

 private:
  using Request = v1::FaceServiceTrainRequest;

  absl::Status Admit(const Request& request, Step /*last*/) const override {
    if (request.example().faces_size() <= kMaxFacesInExample) return absl::OkStatus();
    return InvalidArgument("an example has {} faces; the limit is {}", request.example().faces_size(),
                           kMaxFacesInExample);
  }

  absl::StatusOr<Jobs> Unpack(Request request) override {
    if (request.has_example()) {
      Request::Example& example = *request.mutable_example();
      ReceivedFrame received = ReceiveFrame(std::move(*example.mutable_frame()), context_, kFaceTrainingDetail);
      return OneJob(std::make_unique<FaceExampleJob>(trainer_, std::move(received), std::move(*example.mutable_faces()),
                                                     context_.metrics));
    }
    v1::FaceServiceTrainResponse response;
    if (request.has_open()) {
      open_ = request.open();
      FOVEA_ASSIGN_OR_RETURN(catalogue_, context_.changes.Get());
      FOVEA_RETURN_IF_ERROR(catalogue_->CheckCanAdd(open_.name(), kRankOrderKind, FromProto(open_.guard())));
      constexpr int64_t kSumBytes = sizeof(double) * RankOrderModel::kFeatures * RankOrderModel::kWeights;
      FOVEA_ASSIGN_OR_RETURN(sums_lease_, Reserve(context_.budget, kSumBytes, "a training"));
      *response.mutable_opened() = StreamInfoOf(context_, kFaceTrainingDetail);
    } else {
      FOVEA_ASSIGN_OR_RETURN(const Version version, Commit());
      *response.mutable_version() = ToProto(version);
    }
    return OneJob(MakeAnswerJob(response.SerializeAsString()));
  }

  absl::StatusOr<Version> Commit() {
    FOVEA_ASSIGN_OR_RETURN(const RankOrderModel model, trainer_.Finish());
    const std::string payload = ToProto(model).SerializeAsString();
    const ModelCard card{.kind = std::string(kRankOrderKind),
                         .summary = fmt::format("The average of {} faces and their mirror images.", trainer_.faces())};
    return catalogue_->Add({.name = open_.name(), .card = card, .payload = payload}, FromProto(open_.guard()));
  }

  SessionContext context_;
  Catalogue* catalogue_ = nullptr;
  Request::Open open_;
  RankOrderTrainer trainer_;
  ByteBudget::Lease sums_lease_;
};

}  // namespace

std::vector<Route> FaceServiceRoutes() {
  return {RouteTo<v1::DetectRequest, FaceDetectSession>(), RouteTo<v1::FaceServiceTrainRequest, FaceTrainingSession>()};
}

}  // namespace fovea
