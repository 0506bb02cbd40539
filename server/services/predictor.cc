#include "server/services/predictor.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include "fovea/base/status.h"
#include "server/models/face_models.h"
#include "server/sessions/open_models.h"
#include "src/payload/prediction.h"

namespace fovea {
namespace {

constexpr int kDefaultFixations = 5;
constexpr int kMaxFixations = 32;

absl::Status CheckPredictOptions(const v1::PredictOptions& options) {
  for (const int analysis : options.analyses()) {
    if (analysis != v1::ANALYSIS_UNSPECIFIED && v1::Analysis_IsValid(analysis)) continue;
    return InvalidArgument("analyses has the value {}, which this server does not offer", analysis);
  }
  if (options.max_fixations() > kMaxFixations) {
    return InvalidArgument("max_fixations is {}; the limit is {}", options.max_fixations(), kMaxFixations);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Predictor>> Predictor::Create(const v1::PredictOptions& options, bool stills,
                                                             const SessionContext& context, ResumeState& resume) {
  FOVEA_RETURN_IF_ERROR(CheckPredictOptions(options));
  auto predictor = std::make_unique<Predictor>();
  FOVEA_RETURN_IF_ERROR(predictor->Open(options, stills, context, resume));
  predictor->Count(options, resume.pins(), context.metrics);
  return predictor;
}

// The models are pinned in the order in which StreamInfo.models lists them.
absl::Status Predictor::Open(const v1::PredictOptions& options, bool stills, const SessionContext& context,
                             ResumeState& resume) {
  const auto names = [&](v1::Analysis analysis) { return std::ranges::count(options.analyses(), analysis) > 0; };
  with_map_ = options.analyses().empty() || names(v1::ANALYSIS_MAP);
  if (options.analyses().empty() || names(v1::ANALYSIS_FIXATIONS) || options.has_decision()) {
    fixations_ = options.max_fixations() == 0 ? kDefaultFixations : static_cast<int>(options.max_fixations());
  }
  ModelPins& pins = resume.pins();
  FOVEA_ASSIGN_OR_RETURN(Fusion model, OpenModel(options.model(), context.catalogue, pins));
  if (with_map_ || fixations_ > 0 || options.has_crop()) {
    FOVEA_ASSIGN_OR_RETURN(densities_, DensityMaker::Create({std::move(model)}));
  }
  if (options.has_remembered()) {
    FOVEA_ASSIGN_OR_RETURN(points_, OpenPoints::Create(options.remembered(), context, pins));
  }
  if (options.has_crop()) {
    const v1::CropOptions crop = resume.WithLastWindow(options.crop());
    FOVEA_RETURN_IF_ERROR(CheckCropOptions(crop));
    crop_.emplace(crop, stills);
  }
  if (names(v1::ANALYSIS_FACES) || options.has_crop()) {
    FOVEA_ASSIGN_OR_RETURN(faces_, OpenFaces(options.faces(), {.stills = stills}, context.catalogue, pins));
  }
  if (names(v1::ANALYSIS_BALLS)) {
    FOVEA_ASSIGN_OR_RETURN(const LoadedTrajectoryModel loaded,
                           OpenTrajectoryModel(options.balls().forecast(), context.catalogue, pins));
    FOVEA_ASSIGN_OR_RETURN(balls_, OpenBalls::Create(options.balls(), loaded.model, context));
  }
  FOVEA_ASSIGN_OR_RETURN(
      decision_, OpenDecision::Create(options.decision(), points_ ? points_->size() : 0, context.catalogue, pins));
  pipeline_.emplace(std::bind_front(&Predictor::MakePipeline, this), stills);
  return absl::OkStatus();
}

Pipeline Predictor::MakePipeline(bool headless_still) const {
  Pipeline pipeline(densities_, fixations_);
  if (points_) pipeline.AddPoints(points_->MakeFollower());
  if (faces_) pipeline.AddFaces(*faces_);
  if (balls_) balls_->AddTo(pipeline);
  if (crop_) pipeline.AddCropCues();
  decision_.AddTo(pipeline, headless_still);
  return pipeline;
}

v1::Prediction Predictor::Answer(v1::FrameStatus status, const Prediction* prediction) {
  v1::Prediction answer;
  if (prediction != nullptr) {
    answer = ToProto(*prediction, with_map_);
    if (points_) *answer.mutable_points() = points_->ToProto(prediction->points);
    if (crop_) *answer.mutable_crop() = crop_->Follow(status, *prediction);
  }
  *answer.mutable_frame() = std::move(status);
  return answer;
}

void Predictor::Count(const v1::PredictOptions& options, const ModelPins& pins, RpcMetrics& metrics) const {
  const std::vector<int> defaults = {v1::ANALYSIS_MAP, v1::ANALYSIS_FIXATIONS};
  const std::vector<int> asked(options.analyses().begin(), options.analyses().end());
  for (const int analysis : asked.empty() ? defaults : asked) {
    metrics.RunsAnalysis(absl::AsciiStrToLower(absl::StripPrefix(v1::Analysis_Name(analysis), "ANALYSIS_")));
  }
  if (points_) metrics.RunsAnalysis("points");
  if (crop_) metrics.RunsAnalysis("crop");
  for (const std::string& version : pins.names()) metrics.UsesModel(version);
}

}  // namespace fovea
