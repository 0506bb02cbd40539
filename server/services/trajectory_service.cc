#include <bit>
#include <unordered_set>

#include "server/models/trajectory_models.h"
#include "server/sessions/frame_session.h"
#include "server/sessions/open_balls.h"
#include "server/sessions/pipeline_job.h"
#include "server/sessions/reserve.h"
#include "server/sessions/resume_state.h"
#include "src/payload/ball.h"
#include "src/payload/prediction.h"
#include "src/payload/trajectory.h"

namespace fovea {
namespace {

class AnticipateSession : public FrameSession<v1::AnticipateRequest, v1::AnticipateResponse> {
 public:
  using FrameSession::FrameSession;

 private:
  absl::Status Open(const v1::AnticipateRequest::Open& open, v1::StreamInfo& info) override {
    AnticipatorOptions options = FromProto(open.options().forecast());
    FOVEA_ASSIGN_OR_RETURN(options.space, FromProto(open.space()));
    FOVEA_RETURN_IF_ERROR(options.Validate());
    FOVEA_ASSIGN_OR_RETURN(resume_, ResumeState::FromToken(open.resume_token()));
    FOVEA_ASSIGN_OR_RETURN(const LoadedTrajectoryModel loaded,
                           OpenTrajectoryModel(open.options().forecast(), context().catalogue, resume_.pins()));
    FOVEA_RETURN_IF_ERROR(WithContext(loaded.model->CheckSpace(options.space), loaded.id.ToString()));
    FOVEA_ASSIGN_OR_RETURN(anticipator_, Anticipator::Create(loaded.model, options));
    resume_.Describe(info);
    if (options.space == Space::kMetres) return absl::OkStatus();

    FOVEA_ASSIGN_OR_RETURN(balls_, OpenBalls::Create(open.options(), loaded.model, context()));
    balls_->AddTo(pipeline_.emplace(DensityMaker(), /*fixations=*/0));
    NeedDetail(pipeline_->detail());
    return absl::OkStatus();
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
    constexpr size_t kLeastTracks = 16;  // Each further step is a chance to be refused, so there are few.
    for (const BallSample& sample : samples) {
      if (tracks_.size() < Anticipator::kMaxTracks) tracks_.insert(sample.track);
    }
    const int64_t bytes = kBytesPerTrack * static_cast<int64_t>(std::bit_ceil(std::max(tracks_.size(), kLeastTracks)));
    if (bytes == tracks_lease_.bytes()) return absl::OkStatus();
    tracks_lease_ = {};
    FOVEA_ASSIGN_OR_RETURN(tracks_lease_,
                           Reserve(context().budget, bytes, fmt::format("following {} tracks", tracks_.size())));
    return absl::OkStatus();
  }

  std::unique_ptr<Job> JobFor(ReceivedFrame received) override {
    if (pipeline_) {
      return MakePipelineJob(*pipeline_, std::move(received), context().metrics,
                             std::bind_front(&AnticipateSession::Answer, this));
    }
    return MakeJob([](Answers&) { return InvalidArgument("frames are in pixels, but the stream's space is metres"); });
  }

  std::string Answer(v1::FrameStatus status, const Prediction* prediction) {
    v1::AnticipateResponse response;
    *response.mutable_balls()->mutable_frame() = std::move(status);
    if (prediction != nullptr) {
      for (const TrackedBall& ball : prediction->balls) *response.mutable_balls()->add_balls() = ToProto(ball);
    }
    resume_.CarryOn(*response.mutable_balls()->mutable_balls());
    response.set_resume_token(resume_.TakeNewToken());
    return response.SerializeAsString();
  }

  ResumeState resume_;
  std::optional<Anticipator> anticipator_;  // These three are for samples.
  std::unordered_set<int64_t> tracks_;
  ByteBudget::Lease tracks_lease_;
  std::optional<OpenBalls> balls_;  // These two are for frames.
  std::optional<Pipeline> pipeline_;
};

}  // namespace

std::vector<Route> TrajectoryServiceRoutes() {
  return {RouteTo<v1::AnticipateRequest, AnticipateSession>(), TrajectoryTrainingRoute()};
}

}  // namespace fovea
