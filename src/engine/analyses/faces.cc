// "faces": detects faces on keyframes, tracks them in between, and tells which of them talk.
#include "src/engine/analysis_table.h"
#include "src/engine/convert.h"
#include "src/face/face_finder.h"
#include "src/models/built_in_models.h"
#include "src/payload/face.h"
#include "src/talk/talk_detector.h"

namespace fovea {
namespace {

class FaceAnalysis final : public Analysis {
 public:
  FaceAnalysis(FaceFinder finder, bool still) : finder_(std::move(finder)) {
    if (!still) talk_.emplace(finder_.detail());
  }

  AnalysisNeeds needs() const override {
    return {.detail = finder_.detail(), .state_bytes = talk_ ? TalkDetector::kMaxBytes : 0};
  }

  std::any Plan(const FrameWork& work) override { return finder_.Plan(work.window); }

  void Measure(FrameWork& work, std::any& own) const override {
    finder_.Measure(work.window, std::any_cast<FaceFinder::Work&>(own));
  }

  void Update(FrameWork& work, std::any& own) override {
    auto& found = std::any_cast<FaceFinder::Work&>(own);
    work.prediction.faces = finder_.Update(work.window, found, work.TurnShift());
    for (TrackedFace& face : work.prediction.faces) face.id = work.TrackId(face.id);
    // Another video has its own sound.
    if (talk_ && work.prediction.reset == Reset::kTimeWentBack) talk_.emplace(finder_.detail());
    if (talk_) talk_->Update(work.frame(), work.prediction.faces);
    work.prediction.firing = std::move(found.firing);
  }

 private:
  FaceFinder finder_;
  std::optional<TalkDetector> talk_;
};

FaceFinderOptions FinderOptionsOf(const FaceOptions& faces) {
  return {.min_score = faces.min_score, .smallest_face = faces.smallest_face, .explain = faces.explain};
}

class FacesKind final : public AnalysisKind {
 public:
  FacesKind() : AnalysisKind({.name = "faces", .in_api = v1::ANALYSIS_FACES, .uses_sound = true}) {}

  absl::Status Validate(const AnalyzerOptions& options) const override {
    return FinderOptionsOf(options.faces).Validate();
  }

  absl::StatusOr<AnalysisMaker> Open(const AnalyzerOptions& options, const AnalysisHost& host) const override {
    FOVEA_ASSIGN_OR_RETURN(const auto loaded, host.models.LoadFaceDetector(options.faces.model));
    if (options.faces.explain && dynamic_cast<const RankOrderDetector*>(loaded.model.get()) == nullptr) {
      return InvalidArgument("{} has no spikes to explain; choose {} or a trained model", loaded.id.ToString(),
                             kRankOrderName);
    }
    return [detector = loaded.model, faces = options.faces](const PipelineUse& use) {
      FaceFinderOptions finding = FinderOptionsOf(faces);
      if (use.still) finding.smallest_face = finding.smallest_face.value_or(0);
      return std::make_unique<FaceAnalysis>(FaceFinder(detector, finding), use.still);
    };
  }

  absl::Status ReadOptions(const v1::PredictOptions& proto, AnalyzerOptions& options) const override {
    options.faces = FromProto(proto.faces());
    return absl::OkStatus();
  }

  void WriteAnswer(const Prediction& prediction, bool /*asked*/, v1::Prediction& answer) const override {
    *answer.mutable_faces() = ToProto(prediction.faces, prediction.display_size);
  }
};

}  // namespace

const AnalysisKind* FacesAnalysisKind() {
  static const FacesKind kind;
  return &kind;
}

FaceOptions FromProto(const v1::FaceOptions& proto) {
  FaceOptions options{.model = proto.model()};
  if (proto.has_min_score()) options.min_score = proto.min_score();
  if (proto.has_smallest_face()) options.smallest_face = proto.smallest_face();
  return options;
}

}  // namespace fovea
