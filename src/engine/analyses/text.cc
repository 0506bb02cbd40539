// "text": detects lines of text on keyframes, and follows them in between.
#include "src/engine/analysis_table.h"
#include "src/text/text_finder.h"

namespace fovea {
namespace {

class TextAnalysis final : public Analysis {
 public:
  explicit TextAnalysis(TextFinder finder) : finder_(std::move(finder)) {}

  AnalysisNeeds needs() const override {
    return {.detail = finder_.detail(), .state_bytes = TextFinder::kMaxStateBytes};
  }

  std::any Plan(const FrameWork& work) override { return finder_.Plan(work.window); }

  void Measure(FrameWork& work, std::any& own) const override {
    finder_.Measure(work.window, std::any_cast<TextFinder::Work&>(own));
  }

  void Update(FrameWork& work, std::any& own) override {
    work.prediction.text = finder_.Update(work.window, std::any_cast<const TextFinder::Work&>(own));
    for (TextLine& line : work.prediction.text) line.id = work.TrackId(line.id);
  }

 private:
  TextFinder finder_;
};

TextFinderOptions FinderOptionsOf(const TextOptions& text) { return {text.min_score, text.smallest_line}; }

class TextKind final : public AnalysisKind {
 public:
  TextKind() : AnalysisKind({"text", v1::ANALYSIS_TEXT}) {}

  absl::Status Validate(const AnalyzerOptions& options) const override {
    return FinderOptionsOf(options.text).Validate();
  }

  absl::StatusOr<AnalysisMaker> Open(const AnalyzerOptions& options, const AnalysisHost& host) const override {
    FOVEA_ASSIGN_OR_RETURN(const auto loaded, host.models.LoadTextDetector(options.text.model));
    return [detector = loaded.model, finding = FinderOptionsOf(options.text)](const PipelineUse& /*use*/) {
      return std::make_unique<TextAnalysis>(TextFinder(*detector, finding));
    };
  }

  absl::Status ReadOptions(const v1::PredictOptions& proto, AnalyzerOptions& options) const override {
    options.text.model = proto.text().model();
    if (proto.text().has_min_score()) options.text.min_score = proto.text().min_score();
    if (proto.text().has_smallest_line()) options.text.smallest_line = proto.text().smallest_line();
    return absl::OkStatus();
  }

  void WriteAnswer(const Prediction& prediction, bool /*asked*/, v1::Prediction& answer) const override {
    for (const TextLine& line : prediction.text) {
      const cv::Rect box(cv::Point(line.box.tl()), cv::Point(line.box.br()));
      v1::TextLine& added = *answer.add_text();
      added.set_id(line.id);
      added.set_x(box.x);
      added.set_y(box.y);
      added.set_w(box.width);
      added.set_h(box.height);
      added.set_score(line.score);
    }
  }
};

}  // namespace

const AnalysisKind* TextAnalysisKind() {
  static const TextKind kind;
  return &kind;
}

}  // namespace fovea
