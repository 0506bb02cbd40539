#include <bit>
#include <unordered_set>

#include "server/sessions/frame_session.h"
#include "src/payload/trajectory.h"

namespace fovea {
namespace {

class AnticipateSession : public FrameSession<v1::AnticipateRequest, v1::AnticipateResponse> {
 public:
  using FrameSession::FrameSession;

 private:
  absl::Status Open(const v1::AnticipateRequest::Open& open, v1::StreamInfo& /*info*/) override {
    AnticipatorOptions options = FromProto(open.options().forecast());
    FOVEA_ASSIGN_OR_RETURN(options.space, FromProto(open.space()));
    FOVEA_RETURN_IF_ERROR(options.Validate());
    // The engine loads the model for frames. Samples get the same version, without a second pin.
    const bool takes_frames = options.space == Space::kPixels;
    ModelLoader for_samples = engine().models();
    FOVEA_ASSIGN_OR_RETURN(
        const auto loaded,
        (takes_frames ? for_samples : engine().models()).LoadTrajectoryModel(open.options().forecast().model()));
    FOVEA_RETURN_IF_ERROR(WithContext(loaded.model->CheckSpace(options.space), loaded.id.ToString()));
    FOVEA_ASSIGN_OR_RETURN(anticipator_, Anticipator::Create(loaded.model, options));
    context().metrics.RunsAnalysis("balls");
    if (!takes_frames) return absl::OkStatus();

    AnalyzerOptions for_frames{.analyses = {"balls"}, .balls = FromProto(open.options())};
    for_frames.balls.model = loaded.id.ToString();
    return engine().Open(for_frames, /*stills=*/false);
  }

  InputOr TakeOther(v1::AnticipateRequest request) override {
    if (!request.has_samples()) return InvalidArgument("after `open`, a request has `samples` or `frame`");
    return MakeInput([this, request = std::move(request)]() -> absl::StatusOr<Jobs> {
      FOVEA_ASSIGN_OR_RETURN(std::vector<BallSample> samples, FromProto(request.samples()));
      FOVEA_RETURN_IF_ERROR(ReserveForTracks(samples));
      return OneJob(MakeJob([this, samples = std::move(samples)](Answers& answers) {
        google::protobuf::Arena arena;
        auto& response = *google::protobuf::Arena::CreateMessage<v1::AnticipateResponse>(&arena);
        v1::AnticipatedBalls& answer = *response.mutable_balls();
        for (const BallSample& sample : samples) Fill(anticipator_->Observe(sample), *answer.add_balls());
        answers.push_back(response.SerializeAsString());
        return absl::OkStatus();
      }));
    });
  }

  absl::Status ReserveForTracks(const std::vector<BallSample>& samples) {
    constexpr int64_t kBytesPerTrack = 20 << 10;
    constexpr size_t kMinTracks = 16;  // Each growth can be refused, so it grows in few steps.
    for (const BallSample& sample : samples) {
      if (tracks_.size() < Anticipator::kMaxTracks) tracks_.insert(sample.track);
    }
    const int64_t bytes = kBytesPerTrack * static_cast<int64_t>(std::bit_ceil(std::max(tracks_.size(), kMinTracks)));
    if (bytes == tracks_lease_.bytes()) return absl::OkStatus();
    tracks_lease_ = {};
    FOVEA_ASSIGN_OR_RETURN(tracks_lease_,
                           Reserve(context().budget, bytes, fmt::format("following {} tracks", tracks_.size())));
    return absl::OkStatus();
  }

  std::unique_ptr<Job> JobFor(ReceivedFrame received) override {
    if (engine().is_open()) return FrameSession::JobFor(std::move(received));
    return MakeJob([](Answers&) { return InvalidArgument("frames are in pixels, but the stream's space is metres"); });
  }

  absl::Status Answer(v1::FrameStatus status, const Prediction* prediction, Answers& answers) override {
    v1::AnticipateResponse response;
    *response.mutable_balls()->mutable_frame() = std::move(status);
    if (prediction != nullptr) {
      for (const TrackedBall& ball : prediction->balls) *response.mutable_balls()->add_balls() = ToProto(ball);
    }
    response.set_resume_token(engine().resume().TakeNewToken());
    return Reply(response, answers);
  }

  std::optional<Anticipator> anticipator_;  // These three are for samples.
  std::unordered_set<int64_t> tracks_;
  ByteBudget::Lease tracks_lease_;
};

}  // namespace

std::vector<Route> TrajectoryServiceRoutes() {
  return {RouteTo<v1::AnticipateRequest, AnticipateSession>(), TrajectoryTrainingRoute()};
}

}  // namespace fovea
