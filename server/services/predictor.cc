#include "server/services/predictor.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include "fovea/base/status.h"
#include "fovea/payload/prediction.h"
#include "server/sessions/open_balls.h"
#include "server/sessions/open_decision.h"

namespace fovea {
namespace {

constexpr int kDefaultFixations = 5;
constexpr int kMaxFixations = 32;

}  // namespace

absl::StatusOr<std::unique_ptr<Predictor>> Predictor::Create(const v1::PredictOptions& options,
                                                             const SessionContext& context, FaceUse use) {
  for (const int analysis : options.analyses()) {
    if (analysis != v1::ANALYSIS_UNSPECIFIED && v1::Analysis_IsValid(analysis)) continue;
    return InvalidArgument("analyses has the value {}, which this server does not offer", analysis);
  }
  if (options.max_fixations() > kMaxFixations) {
    return InvalidArgument("max_fixations is {}; the limit is {}", options.max_fixations(), kMaxFixations);
  }
  const auto wants = [&](v1::Analysis analysis) {
    if (analysis == v1::ANALYSIS_FIXATIONS && options.has_decision()) return true;
    return options.analyses().empty() || std::ranges::count(options.analyses(), analysis) > 0;
  };
  const int fixations = options.max_fixations() == 0 ? kDefaultFixations : static_cast<int>(options.max_fixations());
  FOVEA_ASSIGN_OR_RETURN(const NamedFusion model, context.catalogue.ResolveModel(options.model()));
  std::vector<Fusion> fusions;
  if (wants(v1::ANALYSIS_MAP) || wants(v1::ANALYSIS_FIXATIONS) || options.has_crop()) fusions.push_back(model.fusion);
  FOVEA_ASSIGN_OR_RETURN(DensityMaker densities, DensityMaker::Create(std::move(fusions)));
  auto predictor = std::make_unique<Predictor>(Predictor{
      model.name, wants(v1::ANALYSIS_MAP), {std::move(densities), wants(v1::ANALYSIS_FIXATIONS) ? fixations : 0}});
  if (options.has_remembered()) {
    FOVEA_ASSIGN_OR_RETURN(predictor->points, OpenPoints::Create(options.remembered(), context));
    predictor->pipeline.AddPoints(predictor->points->MakeFollower());
  }
  if (options.has_crop()) {
    FOVEA_RETURN_IF_ERROR(CheckCropOptions(options.crop()));
    predictor->crop = std::make_unique<LiveCrop>(options.crop(), use == FaceUse::kStill);
    predictor->pipeline.AddCropCues();
  }
  if (std::ranges::count(options.analyses(), v1::ANALYSIS_FACES) > 0 || options.has_crop()) {
    FOVEA_ASSIGN_OR_RETURN(OpenFaces faces, OpenFaces::Create(options.faces(), context.catalogue, use));
    predictor->face_model = faces.model;
    predictor->pipeline.AddFaces(std::move(faces.finder));
  }
  if (std::ranges::count(options.analyses(), v1::ANALYSIS_BALLS) > 0) {
    FOVEA_ASSIGN_OR_RETURN(OpenBalls balls, OpenBalls::Create(options.balls(), context));
    predictor->trajectory_model = balls.model;
    predictor->balls_lease = std::move(balls.lease);
    predictor->pipeline.AddBalls(std::move(balls.finder), std::move(balls.forecaster));
  }
  FOVEA_ASSIGN_OR_RETURN(predictor->motor_map,
                         OpenDecision(options.decision(), predictor->points ? predictor->points->size() : 0,
                                      context.catalogue, predictor->pipeline));
  predictor->Count(options, context.metrics);
  return predictor;
}

absl::StatusOr<std::unique_ptr<Predictor>> Predictor::ForStill(v1::PredictOptions options, const v1::Frame& still,
                                                               const SessionContext& context) {
  if (options.has_decision() && !still.has_head()) options.mutable_decision()->set_fixed_camera(true);
  return Create(options, context, FaceUse::kStill);
}

google::protobuf::RepeatedPtrField<std::string> Predictor::Models() const {
  google::protobuf::RepeatedPtrField<std::string> models;
  for (std::string version : {model, points ? points->model() : "", face_model, trajectory_model, motor_map}) {
    if (!version.empty()) models.Add(std::move(version));
  }
  return models;
}

void Predictor::Pin(v1::PredictOptions& options) const {
  if (!options.model().has_fusion()) options.mutable_model()->set_name(model);
  if (points && !points->model().empty()) options.mutable_remembered()->set_name(points->model());
  if (!face_model.empty()) options.mutable_faces()->set_model(face_model);
  if (!trajectory_model.empty()) options.mutable_balls()->mutable_forecast()->set_model(trajectory_model);
  if (!motor_map.empty()) options.mutable_decision()->set_motor_map(motor_map);
}

v1::Prediction Predictor::Answer(v1::FrameStatus status, const Prediction* prediction) const {
  v1::Prediction answer;
  if (prediction != nullptr) {
    answer = ToProto(*prediction, with_map);
    if (points) *answer.mutable_points() = points->ToProto(prediction->points);
    if (crop) *answer.mutable_crop() = crop->Follow(status, *prediction);
  }
  *answer.mutable_frame() = std::move(status);
  return answer;
}

void Predictor::Count(const v1::PredictOptions& options, RpcMetrics& metrics) const {
  const std::vector<int> defaults = {v1::ANALYSIS_MAP, v1::ANALYSIS_FIXATIONS};
  const std::vector<int> asked(options.analyses().begin(), options.analyses().end());
  for (const int analysis : asked.empty() ? defaults : asked) {
    metrics.RunsAnalysis(absl::AsciiStrToLower(absl::StripPrefix(v1::Analysis_Name(analysis), "ANALYSIS_")));
  }
  if (points) metrics.RunsAnalysis("points");
  if (crop) metrics.RunsAnalysis("crop");
  for (const std::string& version : Models()) metrics.UsesModel(version);
}

}  // namespace fovea
