#include "fovea/base/status.h"
#include "server/frames/frame_intake.h"
#include "server/sessions/training_session.h"
#include "src/ball/ball_finder.h"
#include "src/engine/convert.h"
#include "src/models/model_loader.h"
#include "src/payload/model.h"
#include "src/payload/trajectory.h"
#include "src/trajectory/train/trainer.h"

namespace fovea {
namespace {

using TrajectoryTrainRequest = v1::TrajectoryServiceTrainRequest;
using TrajectoryTrainResponse = v1::TrajectoryServiceTrainResponse;

struct TrainingFootage {
  BallFinder finder;
  Pipeline shots;  // It only follows shots, so the finder sees what it sees in serving.
};

// Turns a frame into samples for the trainer: the balls as they were measured, without the camera's motion.
class BallSampleJob : public Job {
 public:
  // Runs in order, and encodes the frame's answer.
  using Learner = std::function<std::string(v1::FrameStatus, std::span<const BallSample>)>;

  BallSampleJob(TrainingFootage& footage, ReceivedFrame received, RpcMetrics& metrics, Learner learn)
      : footage_(footage), received_(std::move(received)), metrics_(metrics), learn_(std::move(learn)) {}

  void Prepare() override { frame_ = received_.Load(metrics_).frame; }

  void Plan() override {
    if (!frame_) return;
    FrameWork work = footage_.shots.Plan(frame_);
    SetShotStatus(work.prediction, received_.status());
    window_ = std::move(work.window);
  }

  void Measure() override {
    if (frame_) measured_ = footage_.finder.Measure(window_);
  }

  absl::Status Update(Answers& answers) override {
    const FoundBalls found = frame_ ? footage_.finder.Update(measured_) : FoundBalls();
    const Similarity to_scene = found.to_frame.Inverse();
    std::vector<BallSample> samples;
    for (const FoundBall& ball : found.balls) {
      const auto add = [&](const BallPosition& place) {
        samples.push_back(
            {ball.track, place.seconds, {place.at.x, place.at.y}, ball.radius * to_scene.zoom(), ball.look});
      };
      std::ranges::for_each(ball.earlier_positions, add);
      if (ball.seen && !found.repeat) add({found.seconds.value_or(measured_.seconds), to_scene(ball.centre)});
    }
    answers.push_back(learn_(std::move(received_.status()), samples));
    return absl::OkStatus();
  }

 private:
  TrainingFootage& footage_;
  ReceivedFrame received_;
  RpcMetrics& metrics_;
  Learner learn_;
  std::shared_ptr<const Frame> frame_;
  FrameWindow window_;
  BallFinder::Measured measured_;
};

// Trains in slices, and then hands over.
class TrajectoryTrainingJob : public Job {
 public:
  TrajectoryTrainingJob(TrajectoryTrainer& trainer, UpdateStep then) : trainer_(trainer), then_(std::move(then)) {}

  void Measure() override { trainer_.Step(); }
  bool has_more_to_measure() const override { return !trainer_.done(); }
  absl::Status Update(Answers& answers) override { return then_(answers); }

 private:
  TrajectoryTrainer& trainer_;
  UpdateStep then_;
};

class TrajectoryTrainingSession : public TrainingSession<TrajectoryTrainRequest> {
 public:
  explicit TrajectoryTrainingSession(const SessionContext& context)
      : TrainingSession("training takes one `open`, then samples or frames, then one `commit`"), context_(context) {}

 private:
  absl::StatusOr<Jobs> Unpack(TrajectoryTrainRequest request) override {
    if (request.has_open()) return Open(request.open());
    if (request.has_commit()) {
      return OneJob(std::make_unique<TrajectoryTrainingJob>(*trainer_, [this](Answers& out) { return Store(out); }));
    }
    if (request.has_frame()) {
      if (!footage_) return InvalidArgument("frames are in pixels, but the stream's space is metres");
      return OneJob(std::make_unique<BallSampleJob>(
          *footage_, ReceiveFrame(std::move(*request.mutable_frame()), context_, footage_->finder.detail()),
          context_.metrics, std::bind_front(&TrajectoryTrainingSession::Learn, this)));
    }
    FOVEA_ASSIGN_OR_RETURN(std::vector<BallSample> samples, FromProto(request.samples()));
    return OneJob(MakeJob([this, samples = std::move(samples)](Answers& answers) {
      answers.push_back(Learn({}, samples));
      return absl::OkStatus();
    }));
  }

  std::string Learn(v1::FrameStatus status, std::span<const BallSample> samples) {
    for (const BallSample& sample : samples) trainer_->Add(sample);
    TrajectoryTrainResponse response;
    *response.mutable_taken() = std::move(status);
    return response.SerializeAsString();
  }

  absl::StatusOr<Jobs> Open(const TrajectoryTrainRequest::Open& open) {
    open_ = open;
    FOVEA_ASSIGN_OR_RETURN(catalogue_, context_.changes.Get());
    BallFinderOptions finding;
    if (open.has_smallest_ball()) finding.smallest = open.smallest_ball();
    FOVEA_RETURN_IF_ERROR(finding.Validate());
    TrajectoryTrainResponse response;
    v1::StreamInfo& info = *response.mutable_opened() = StreamInfoOf(context_, finding.detail());
    TrajectoryTrainingOptions options;
    FOVEA_ASSIGN_OR_RETURN(options.space, FromProto(open.space()));
    FOVEA_ASSIGN_OR_RETURN(options.method, FromProto(open.method()));
    if (open.has_effort()) options.effort = open.effort();
    if (!open.parent().empty()) {
      FOVEA_ASSIGN_OR_RETURN(const auto parent, ModelLoader(context_.catalogue).LoadTrajectoryModel(open.parent()));
      options.parent = parent.model;
      parent_ = parent.id;
      info.add_models(parent.id.ToString());
    }
    FOVEA_RETURN_IF_ERROR(catalogue_->CheckCanAdd(open.name(), kTrajectoryKind, FromProto(open.guard())));
    FOVEA_ASSIGN_OR_RETURN(TrajectoryTrainer trainer, TrajectoryTrainer::Create(options));
    trainer_.emplace(std::move(trainer));
    if (options.space == Space::kPixels) footage_.emplace(TrainingFootage{BallFinder(finding), Pipeline()});

    // For the most that it can take, so that a training that has started is never refused later.
    FOVEA_ASSIGN_OR_RETURN(lease_,
                           Reserve(context_.budget, TrajectoryTrainer::kMaxBytes + finding.StateBytes(), "a training"));
    return OneJob(MakeAnswerJob(response.SerializeAsString()));
  }

  absl::Status Store(Answers& answers) {
    FOVEA_ASSIGN_OR_RETURN(TrainedTrajectoryModel trained, trainer_->Finish());
    if (parent_) trained.summary = fmt::format("{}, further {}", parent_->ToString(), trained.summary);
    const std::string payload = ToProto(trained.model).SerializeAsString();
    const NewVersion addition{
        .name = open_.name(),
        .card = {.kind = std::string(kTrajectoryKind), .summary = trained.summary, .scores = trained.scores},
        .payload = payload,
        .parent = parent_ && parent_->name == open_.name() ? parent_->number : 0};
    FOVEA_ASSIGN_OR_RETURN(const Version version, catalogue_->Add(addition, FromProto(open_.guard())));
    TrajectoryTrainResponse response;
    *response.mutable_trained() = ToProto(version);
    answers.push_back(response.SerializeAsString());
    trainer_.reset();
    lease_ = {};
    return absl::OkStatus();
  }

  SessionContext context_;
  Catalogue* catalogue_ = nullptr;
  TrajectoryTrainRequest::Open open_;
  std::optional<VersionId> parent_;
  std::optional<TrajectoryTrainer> trainer_;
  std::optional<TrainingFootage> footage_;
  ByteBudget::Lease lease_;
};

}  // namespace

Route TrajectoryTrainingRoute() { return RouteTo<TrajectoryTrainRequest, TrajectoryTrainingSession>(); }

}  // namespace fovea
