#include "fovea/base/status.h"
#include "fovea/wire/convert.h"
#include "server/services/score_job.h"
#include "server/sessions/frame_intake.h"
#include "server/sessions/resume_state.h"
#include "server/sessions/session.h"
#include "src/engine/convert.h"
#include "src/payload/scores.h"
#include "src/saliency/models.h"

namespace fovea {
namespace {

class ScoreSession : public SessionOf<v1::ScoreRequest> {
 public:
  explicit ScoreSession(const SessionContext& context) : context_(context) {}

  InputOr End() override {
    if (phase_ < Phase::kItems) return InvalidArgument("the stream ended before its first item");
    return MakeInput(
        [this] {
          v1::ScoreResponse response;
          *response.mutable_summary() = SummaryOf(setup_.benchmark);
          return OneJob(MakeAnswerJob(response.SerializeAsString()));
        },
        /*waits_for_earlier_jobs=*/true);
  }

 private:
  enum class Phase { kNew, kOpen, kItems, kSurvey, kScoring };

  // Frames without gaze only give the models a past, so they may stand in the survey and in the scoring alike.
  Phase PhaseOf(const v1::ScoreRequest& request) const {
    if (!request.has_sample())
      return request.has_item() ? Phase::kItems : request.has_open() ? Phase::kOpen : Phase::kNew;
    if (request.sample().survey()) return Phase::kSurvey;
    return request.sample().gaze().x().empty() ? std::max(phase_, Phase::kSurvey) : Phase::kScoring;
  }

  InputOr Take(v1::ScoreRequest request) override {
    const Phase before = std::exchange(phase_, PhaseOf(request));
    if (phase_ < before || phase_ == Phase::kNew || (before == Phase::kNew) != (phase_ == Phase::kOpen)) {
      return InvalidArgument(
          "a Score stream takes one `open`, then items, then survey samples, then the samples to score");
    }
    return MakeInput(
        [this, request = std::move(request)]() mutable {
          if (request.has_open()) return Open(request.open());
          return request.has_item() ? AddItem(request.item()) : AddSample(std::move(*request.mutable_sample()));
        },
        /*waits_for_earlier_jobs=*/phase_ != before);
  }

  absl::StatusOr<Jobs> Open(const v1::ScoreOptions& options) {
    const int models = options.models_size() + options.outside_models_size();
    if (models > kMaxSaliencyModels)
      return InvalidArgument("there are {} models; the limit is {}", models, kMaxSaliencyModels);
    if (models == 0 && !options.human()) return InvalidArgument("there is nothing to score; name a model");
    if (!v1::Baseline_IsValid(options.baseline())) return InvalidArgument("baseline is not one of its values");

    v1::ScoreResponse response;
    v1::StreamInfo& info = *response.mutable_opened() = StreamInfoOf(context_);
    BenchmarkOptions settings{.models = std::vector(options.models_size(), MapKind::kDensity),
                              .human = options.human(),
                              .as_they_are = options.maps_as_they_are(),
                              .sigma_pixels = options.sigma_pixels()};
    if (!options.models().empty()) {
      FOVEA_ASSIGN_OR_RETURN(ResumeState resume, ResumeState::FromToken(options.resume_token()));
      ModelLoader loader(context_.catalogue, resume.pins());
      FOVEA_ASSIGN_OR_RETURN(setup_.engine,
                             Engine::Create({.analyses = {"map"}, .saliency = FromProto(options.models())}, {loader}));
      resume.Describe(loader, info);
      for (const std::string& model : info.models()) context_.metrics.UsesModel(model);
    }
    for (const v1::OutsideModel& model : options.outside_models()) {
      FOVEA_ASSIGN_OR_RETURN(settings.models.emplace_back(), FromProto(model.kind()));
      setup_.outside_models.emplace_back(model.name(), settings.models.back());
      info.add_models(model.name());
    }
    if (options.human()) info.add_models("human");
    if (options.baseline() == v1::BASELINE_CENTER) {
      settings.baseline = [](cv::Size display_size) { return CenterPrior(ViewSize(display_size, View::k88)); };
      settings.baseline_name = "the model center";
    }
    setup_.return_map = options.return_map();
    FOVEA_ASSIGN_OR_RETURN(setup_.benchmark, Benchmark::Create(std::move(settings)));
    return OneJob(MakeAnswerJob(response.SerializeAsString()));
  }

  absl::StatusOr<Jobs> AddItem(const v1::ScoreItem& item) {
    const auto add = [&]() -> absl::Status {
      FOVEA_RETURN_IF_ERROR(context_.options.limits.frame.Check(item.width(), item.height()));
      const cv::Size size(static_cast<int>(item.width()), static_cast<int>(item.height()));
      FOVEA_ASSIGN_OR_RETURN(std::vector<GazePoint> points, FromProto(item.gaze(), size));
      FOVEA_RETURN_IF_ERROR(setup_.benchmark.AddItem({size, std::move(points)}));
      sums_lease_ = {};
      FOVEA_ASSIGN_OR_RETURN(sums_lease_, Reserve(context_.budget, setup_.benchmark.StateBytes(), "keeping the scores",
                                                  "score fewer items or models at once"));
      return absl::OkStatus();
    };
    const std::string context = fmt::format("item {}", setup_.benchmark.items());
    FOVEA_RETURN_IF_ERROR(WithContext(add(), context));
    return Jobs();
  }

  absl::StatusOr<Jobs> AddSample(v1::ScoreRequest::Sample sample) {
    if (sample.item() >= setup_.benchmark.items()) {
      return InvalidArgument("sample.item is {}, but {} items were sent", sample.item(), setup_.benchmark.items());
    }
    if (run_ == nullptr || run_->item != sample.item()) run_ = std::make_shared<ItemRun>(setup_, sample.item());
    return OneJob(MakeScoreJob(setup_, run_, std::move(sample), context_));
  }

  SessionContext context_;
  Phase phase_ = Phase::kNew;
  ScoreSetup setup_;
  ByteBudget::Lease sums_lease_;
  std::shared_ptr<ItemRun> run_;
};

}  // namespace

Route ScoreRoute() { return RouteTo<v1::ScoreRequest, ScoreSession>(); }

}  // namespace fovea
