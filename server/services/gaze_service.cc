#include <chrono>

#include "fovea/wire/convert.h"
#include "server/sessions/frame_session.h"

namespace fovea {
namespace {

// Returns the analyses that were asked for.
absl::StatusOr<std::vector<std::string>> OpenToPredict(CallEngine& engine, const v1::PredictOptions& proto,
                                                       bool stills) {
  FOVEA_ASSIGN_OR_RETURN(AnalyzerOptions options, FromProto(proto));
  if (const auto window = engine.resume().last_window()) options.crop.handover = window;
  // The API lists the saliency model first, even if no analysis uses it.
  if (!RunsAnalysis(options, "map")) FOVEA_RETURN_IF_ERROR(engine.models().LoadFusion(options.saliency[0]).status());
  FOVEA_RETURN_IF_ERROR(engine.Open(options, stills));
  return std::move(options.analyses);
}

v1::Prediction PredictionOf(v1::FrameStatus status, const Prediction* prediction, std::span<const std::string> asked) {
  v1::Prediction answer = prediction == nullptr ? v1::Prediction() : ToProto(*prediction, asked);
  *answer.mutable_frame() = std::move(status);
  return answer;
}

class PredictSession : public FrameSession<v1::PredictRequest, v1::PredictResponse> {
 public:
  using FrameSession::FrameSession;

 private:
  absl::Status Open(const v1::PredictRequest::Open& open, v1::StreamInfo& /*info*/) override {
    FOVEA_ASSIGN_OR_RETURN(asked_, OpenToPredict(engine(), open.options(), open.stills()));
    return absl::OkStatus();
  }

  absl::Status Answer(v1::FrameStatus status, const Prediction* prediction, Answers& answers) override {
    v1::PredictResponse response;
    v1::Prediction& answer = *response.mutable_prediction() = PredictionOf(std::move(status), prediction, asked_);
    ResumeState& resume = engine().resume();
    if (!engine().stills()) {
      if (answer.has_crop()) resume.NoteWindow(answer.frame(), answer.crop());
      if (answer.decision().has_saccade()) resume.NoteMove(*answer.mutable_decision()->mutable_saccade());
    }
    response.set_resume_token(resume.TakeNewToken());
    return Reply(response, answers);
  }

  std::vector<std::string> asked_;
};

class PredictImageSession : public SessionOf<v1::PredictImageRequest> {
 public:
  explicit PredictImageSession(const SessionContext& context) : context_(context), engine_(context_) {}

 private:
  InputOr Take(v1::PredictImageRequest request) override {
    return MakeInput([this, request = std::move(request)]() mutable -> absl::StatusOr<Jobs> {
      FOVEA_ASSIGN_OR_RETURN(asked_, OpenToPredict(engine_, request.options(), /*stills=*/true));
      return OneJob(engine_.JobFor(ReceiveFrame(std::move(*request.mutable_frame()), context_, engine_.detail()),
                                   std::bind_front(&PredictImageSession::Answer, this)));
    });
  }

  absl::Status Answer(v1::FrameStatus status, const Prediction* prediction, Answers& answers) {
    if (status.has_error()) return FromProto(status.error());
    v1::PredictImageResponse response;
    *response.mutable_prediction() = PredictionOf(std::move(status), prediction, asked_);
    for (const std::string& model : engine_.models().names()) response.add_models(model);
    return Reply(response, answers);
  }

  SessionContext context_;
  CallEngine engine_;
  std::vector<std::string> asked_;
};

// Takes the stills one after another, so that it holds one picture at a time.
class PredictImagesJob : public Job {
 public:
  PredictImagesJob(v1::PredictImagesRequest request, const SessionContext& context)
      : request_(std::move(request)), context_(context), engine_(context) {}

  void Measure() override {
    constexpr std::chrono::milliseconds kSlice(4);
    const auto end = std::chrono::steady_clock::now() + kSlice;
    while (has_more_to_measure() && std::chrono::steady_clock::now() < end) status_ = PredictNext();
  }
  bool has_more_to_measure() const override {
    return status_.ok() && response_.predictions_size() < request_.frames_size();
  }

  absl::Status Update(Answers& answers) override { return status_.ok() ? Reply(response_, answers) : status_; }

 private:
  absl::Status PredictNext() {
    if (!engine_.is_open()) {
      FOVEA_RETURN_IF_ERROR(engine_.Resume(request_.resume_token()));
      FOVEA_ASSIGN_OR_RETURN(asked_, OpenToPredict(engine_, request_.options(), /*stills=*/true));
      for (const std::string& model : engine_.models().names()) response_.add_models(model);
    }
    const auto keep = [&](v1::FrameStatus status, const Prediction* prediction, Answers& /*answers*/) {
      const v1::Prediction& answer = *response_.add_predictions() = PredictionOf(std::move(status), prediction, asked_);
      lease_ = {context_.budget, lease_.bytes() + static_cast<int64_t>(answer.ByteSizeLong())};
      return absl::OkStatus();
    };
    v1::Frame& still = *request_.mutable_frames(response_.predictions_size());
    Answers none;
    return RunJob(*engine_.JobFor(ReceiveFrame(std::move(still), context_, engine_.detail()), keep), none);
  }

  v1::PredictImagesRequest request_;
  const SessionContext& context_;
  CallEngine engine_;
  std::vector<std::string> asked_;
  v1::PredictImagesResponse response_;
  ByteBudget::Lease lease_;  // For the response.
  absl::Status status_;
};

class PredictImagesSession : public SessionOf<v1::PredictImagesRequest> {
 public:
  explicit PredictImagesSession(const SessionContext& context) : context_(context) {}

 private:
  InputOr Take(v1::PredictImagesRequest request) override {
    constexpr int kMaxStillsInCall = 64;
    if (request.frames().empty() || request.frames_size() > kMaxStillsInCall) {
      return InvalidArgument("frames has {} stills; a call takes from 1 to {}", request.frames_size(),
                             kMaxStillsInCall);
    }
    return MakeInput([this, request = std::move(request)]() mutable {
      return OneJob(std::make_unique<PredictImagesJob>(std::move(request), context_));
    });
  }

  SessionContext context_;
};

}  // namespace

std::vector<Route> GazeServiceRoutes() {
  return {RouteTo<v1::PredictRequest, PredictSession>(), RouteTo<v1::PredictImageRequest, PredictImageSession>(),
          RouteTo<v1::PredictImagesRequest, PredictImagesSession>(), PlanCropRoute()};
}

}  // namespace fovea
