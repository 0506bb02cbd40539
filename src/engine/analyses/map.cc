// "map": where people look, as a density for each saliency model.
#include "fovea/gaze/density_maker.h"
#include "fovea/wire/convert.h"
#include "src/engine/analysis_table.h"
#include "src/engine/convert.h"
#include "src/payload/fusion.h"

namespace fovea {
namespace {

class DensitiesKind final : public AnalysisKind {
 public:
  DensitiesKind() : AnalysisKind({"map", v1::ANALYSIS_MAP}) {}

  absl::Status Validate(const AnalyzerOptions& options) const override {
    if (options.saliency.empty()) return InvalidArgument("saliency is empty; name a model, such as learned");
    if (options.saliency.size() > kMaxSaliencyModels)
      return InvalidArgument("there are {} models; the limit is {}", options.saliency.size(), kMaxSaliencyModels);
    for (const SaliencyChoice& choice : options.saliency) {
      if (const auto* fusion = std::get_if<Fusion>(&choice))
        FOVEA_RETURN_IF_ERROR(DensityMaker::Create({*fusion}).status());
    }
    return absl::OkStatus();
  }

  absl::StatusOr<AnalysisMaker> Open(const AnalyzerOptions& options, const AnalysisHost& host) const override {
    std::vector<Fusion> fusions;
    for (const SaliencyChoice& choice : options.saliency) {
      FOVEA_ASSIGN_OR_RETURN(fusions.emplace_back(), host.models.LoadFusion(choice));
    }
    FOVEA_ASSIGN_OR_RETURN(const DensityMaker densities, DensityMaker::Create(std::move(fusions)));
    return [densities](const PipelineUse& /*use*/) { return densities.NewAnalysis(); };
  }

  absl::Status ReadOptions(const v1::PredictOptions& proto, AnalyzerOptions& options) const override {
    options.saliency = {FromProto(proto.model())};
    return absl::OkStatus();
  }

  void WriteAnswer(const Prediction& prediction, bool asked, v1::Prediction& answer) const override {
    if (prediction.densities.empty()) return;
    answer.set_nothing_salient(prediction.densities.front().nothing_salient);
    if (asked) *answer.mutable_map() = ToProto(prediction.densities.front().map);
  }
};

}  // namespace

const AnalysisKind* MapAnalysisKind() {
  static const DensitiesKind kind;
  return &kind;
}

SaliencyChoice FromProto(const v1::SaliencyModel& model) {
  if (model.has_fusion()) return FromProto(model.fusion());
  return model.name();
}

std::vector<SaliencyChoice> FromProto(const google::protobuf::RepeatedPtrField<v1::SaliencyModel>& models) {
  std::vector<SaliencyChoice> choices(models.empty() ? 1 : 0);
  for (const v1::SaliencyModel& model : models) choices.push_back(FromProto(model));
  return choices;
}

}  // namespace fovea
