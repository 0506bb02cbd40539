#include "server/services/score_job.h"

#include "fovea/base/status.h"
#include "fovea/wire/convert.h"
#include "server/sessions/frame_intake.h"
#include "src/payload/scores.h"

namespace fovea {
namespace {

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
      // Through the same door as outside maps, so that equal maps get equal scores.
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

}  // namespace

ItemRun::ItemRun(const ScoreSetup& setup, size_t item) : item(item), scorer(setup.benchmark, item) {
  if (setup.engine) pipeline = setup.engine->NewPipeline();
}

std::unique_ptr<Job> MakeScoreJob(ScoreSetup& setup, std::shared_ptr<ItemRun> run, v1::ScoreRequest::Sample sample,
                                  const SessionContext& context) {
  return std::make_unique<ScoreJob>(setup, std::move(run), std::move(sample), context);
}

}  // namespace fovea
