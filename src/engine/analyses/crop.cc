// "crop": what a crop needs to know of each frame, and a window that is chosen from the past alone.
#include <cmath>

#include "fovea/wire/convert.h"
#include "src/engine/analysis_table.h"
#include "src/engine/convert.h"
#include "src/engine/crop_warm_up.h"
#include "src/gaze/crop_cues.h"
#include "src/reframe/director.h"
#include "src/reframe/live_director.h"

namespace fovea {
namespace {

class CropAnalysis final : public Analysis {
 public:
  CropAnalysis(const LiveCropOptions& options, bool still)
      : aspect_(options.aspect), still_(still), warm_up_(options.handover) {
    if (aspect_) director_.emplace(Remit::OfCrop(*aspect_));
    if (aspect_ && options.handover) director_->StartFrom(options.handover->window);
  }

  void Measure(FrameWork& work, std::any& own) const override { own = MeasureCropCues(work); }

  void Update(FrameWork& work, std::any& own) override {
    auto& scene = std::any_cast<CropScene&>(own);
    AddGazeAndFaces(work.prediction, scene);
    work.prediction.crop_scene = std::make_shared<const CropScene>(scene);
    if (!aspect_) return;
    std::optional<cv::Rect>& window = work.prediction.crop;
    window = still_ ? WindowOf(DirectStill(scene, Remit::OfCrop(*aspect_))) : warm_up_.WindowFor(scene);
    if (!window) window = WindowOf(director_->Next(scene));
  }

 private:
  std::optional<double> aspect_;
  bool still_;
  CropWarmUp warm_up_;
  std::optional<LiveDirector> director_;
};

class CropKind final : public AnalysisKind {
 public:
  CropKind() : AnalysisKind({"crop", v1::ANALYSIS_UNSPECIFIED, {"map", "faces"}}) {}

  absl::Status Validate(const AnalyzerOptions& options) const override { return options.crop.Validate(); }

  absl::StatusOr<AnalysisMaker> Open(const AnalyzerOptions& options, const AnalysisHost& /*host*/) const override {
    return [crop = options.crop](const PipelineUse& use) { return std::make_unique<CropAnalysis>(crop, use.still); };
  }

  absl::Status ReadOptions(const v1::PredictOptions& proto, AnalyzerOptions& options) const override {
    if (!proto.has_crop()) return absl::OkStatus();
    options.analyses.emplace_back(facts().name);
    options.crop = FromProto(proto.crop());
    return absl::OkStatus();
  }

  void WriteAnswer(const Prediction& prediction, bool /*asked*/, v1::Prediction& answer) const override {
    if (prediction.crop) *answer.mutable_crop() = ToCropWindow(*prediction.crop);
  }
};

}  // namespace

const AnalysisKind* CropAnalysisKind() {
  static const CropKind kind;
  return &kind;
}

absl::Status LiveCropOptions::Validate() const {
  if (aspect) FOVEA_RETURN_IF_ERROR(WithContext(CheckAspect(*aspect), "crop"));
  if (!handover) return absl::OkStatus();
  const auto& [time, window] = *handover;
  if (std::isfinite(time.count()) && window.x >= 0 && window.y >= 0 && !window.empty()) return absl::OkStatus();
  return InvalidArgument("crop.handover must hold a time and a window that an earlier stream gave");
}

CropHandover FromProto(const v1::CropHandover& handover) {
  return {std::chrono::duration<double>(handover.time_seconds()), FromProto(handover.window())};
}

LiveCropOptions FromProto(const v1::CropOptions& proto) {
  return {proto.aspect(), proto.has_handover() ? std::optional(FromProto(proto.handover())) : std::nullopt};
}

}  // namespace fovea
