// SaliencyService.Score: compares maps with where people looked.
#include <memory>

#include "fovea/base/status.h"
#include "fovea/v1/saliency_service.pb.h"
#include "fovea/wire/convert.h"
#include "server/frames/frame_intake.h"
#include "server/sessions/resume_state.h"
#include "server/sessions/session.h"
#include "src/engine/convert.h"
#include "src/engine/engine.h"
#include "src/payload/scores.h"
#include "src/saliency/models.h"
#include "src/scoring/benchmark.h"

namespace fovea {
namespace {

// What the jobs of one Score call share. It outlives them.
struct ScoreSetup {
  Benchmark benchmark;
  std::optional<Engine> engine;  // Unset if all models are outside ones.
  std::vector<std::pair<std::string, MapKind>> outside_models;
  bool return_map = false;
};

// What the jobs of consecutive frames of one item share.
struct ItemRun {
  ItemRun(const ScoreSetup& setup, size_t item)
      : item(item), pipeline(setup.engine ? setup.engine->NewPipeline() : nullptr), scorer(setup.benchmark, item) {}

  size_t item;
  std::shared_ptr<Pipeline> pipeline;
  Benchmark::ItemScorer scorer;
};

// Adds one frame to the centre bias (`survey`), or scores it. An error in the sample goes into its own answer.
class ScoreJob : public Job {
 public:
  ScoreJob(ScoreSetup& setup, std::shared_ptr<ItemRun> run, v1::ScoreRequest::Sample sample,
           const SessionContext& context)
      : setup_(setup),
        run_(std::move(run)),
        sample_(std::move(sample)),
        received_(ReceiveFrame(std::move(*sample_.mutable_frame()), context)),
        metrics_(context.metrics) {}

  void Prepare() override {
    if (run_->pipeline) frame_ = received_.Load(metrics_).frame;
  }

  void Plan() override {
    if (frame_) work_ = run_->pipeline->Plan(frame_);
  }

  void Gather() override {
    if (frame_) run_->pipeline->Gather(work_);
  }

  void Measure() override {
    if (received_.status().has_error() || (!sample_.survey() && sample_.gaze().ByteSizeLong() == 0)) return;
    const absl::Status status = Score();
    if (status.ok()) return;
    *received_.status().mutable_error() = ToProto(status);
    metrics_.CountFrame(FrameOutcome::kBad);
    maps_.clear();
  }

  absl::Status Update(Answers& answers) override {
    if (sample_.survey() && !maps_.empty()) FOVEA_RETURN_IF_ERROR(setup_.benchmark.AddToCenterBias(run_->item, maps_));
    setup_.benchmark.Record(run_->item, scores_);

    v1::ScoreResponse response;
    v1::FrameScores& frame = *response.mutable_frame();
    *frame.mutable_frame() = std::move(received_.status());
    frame.set_item(run_->item);
    for (const MetricScores& scores : scores_) *frame.add_scores() = ToProto(scores);
    if (!coarse_map_.empty()) *frame.mutable_map() = ToProto(coarse_map_);
    answers.push_back(response.SerializeAsString());
    return absl::OkStatus();
  }

 private:
  absl::Status Score() {
    const cv::Size size = setup_.benchmark.display_size(run_->item);
    if (frame_ && frame_->display_size() != size) {
      return InvalidArgument("the frame is displayed at {}x{}, but its item at {}x{}", frame_->display_size().width,
                             frame_->display_size().height, size.width, size.height);
    }
    FOVEA_ASSIGN_OR_RETURN(const std::vector<GazePoint> gaze, FromProto(sample_.gaze(), size));
    FOVEA_RETURN_IF_ERROR(GatherMaps());
    if (sample_.survey() || gaze.empty()) return absl::OkStatus();
    scores_ = run_->scorer.Score(maps_, gaze);
    if (setup_.return_map && !maps_.empty()) {
      coarse_map_ = ToDensity(UnitRange(Resample(maps_.front(), ViewSize(size, View::k88))));
    }
    maps_.clear();
    return absl::OkStatus();
  }

  absl::Status GatherMaps() {
    if (sample_.maps_size() != std::ssize(setup_.outside_models)) {
      return InvalidArgument("the sample has {} maps, but there are {} outside models", sample_.maps_size(),
                             setup_.outside_models.size());
    }
    if (frame_) {
      run_->pipeline->Measure(work_);
      // Converted exactly as outside maps are, so that equal maps get equal scores.
      for (const Density& density : work_.prediction.densities)
        FOVEA_RETURN_IF_ERROR(AddMap(density.map, MapKind::kDensity));
    }
    for (int i = 0; i < sample_.maps_size(); ++i) {
      const auto& [name, kind] = setup_.outside_models[i];
      FOVEA_RETURN_IF_ERROR(WithContext(AddMap(FromProto(sample_.maps(i)), kind), name));
    }
    return absl::OkStatus();
  }

  absl::Status AddMap(const absl::StatusOr<Map>& map, MapKind kind) {
    FOVEA_RETURN_IF_ERROR(map.status());
    FOVEA_ASSIGN_OR_RETURN(maps_.emplace_back(), CheckedMap(*map, kind));
    return absl::OkStatus();
  }

  ScoreSetup& setup_;
  std::shared_ptr<ItemRun> run_;
  v1::ScoreRequest::Sample sample_;
  ReceivedFrame received_;
  RpcMetrics& metrics_;
  std::shared_ptr<const Frame> frame_;
  FrameWork work_;
  std::vector<Map> maps_;
  Map coarse_map_;
  std::vector<MetricScores> scores_;
};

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
  enum class Phase { kNew, kOpen, kItems, kCenterBias, kScoring };

  // Frames without gaze only give the models context, so they may come in either of the last two phases.
  Phase PhaseOf(const v1::ScoreRequest& request) const {
    if (!request.has_sample())
      return request.has_item() ? Phase::kItems : request.has_open() ? Phase::kOpen : Phase::kNew;
    if (request.sample().survey()) return Phase::kCenterBias;
    return request.sample().gaze().x().empty() ? std::max(phase_, Phase::kCenterBias) : Phase::kScoring;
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
    return OneJob(std::make_unique<ScoreJob>(setup_, run_, std::move(sample), context_));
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
