#include "src/engine/engine.h"

#include "fovea/base/limits.h"
#include "fovea/frame/render.h"
#include "src/runtime/running_step.h"

namespace fovea {
namespace {

// A stream of frames up to this size has room for a whole FrameWindow from its start, so it is not refused later on.
constexpr int64_t kSmallFrameBytes = 32 * kMebibyte;

// A frame past this size is too large for video, even 8K, so nothing is kept of it.
constexpr int64_t kLargestKeptFrameBytes = 256 * kMebibyte;

// The approximate peak memory of a Frame, for a picture that is shrunk to its detail.
int64_t FrameBytes(cv::Size size, int64_t picture_bytes, Detail detail) {
  constexpr int64_t kViewBytesPerPixel = 6;  // In colour and in gray, with the smaller views.
  const int64_t views = kViewBytesPerPixel * ViewSize(size, View::k352).area();
  if (detail == Detail::kNone) return views;
  constexpr double kRenderedBytesPerPixel = 4;  // In colour and in gray.
  const double scale = std::min(1.0, 1.0 * LongSide(detail) / std::max(size.width, size.height));
  const auto finest = picture_bytes + static_cast<int64_t>(kRenderedBytesPerPixel * size.area() * scale * scale);
  return views + (detail == Detail::k704 ? finest : finest * 4 / 3);  // With the coarser levels.
}

class PipelineJob final : public Job {
 public:
  explicit PipelineJob(FrameTask task) : task_(std::move(task)), pipeline_(*task_.pipeline) {}

  void Prepare() override { loaded_ = task_.load(); }

  void Plan() override {
    if (loaded_.frame) work_ = pipeline_.Plan(loaded_.frame, task_.dropped, task_.head);
    if (task_.exact_time) work_.exact_time = *task_.exact_time;
    if (loaded_.bytes > kLargestKeptFrameBytes) pipeline_.ForgetFrames();
  }

  int64_t state_bytes() const override {
    if (!loaded_.frame || task_.still) return 0;
    if (loaded_.bytes > kLargestKeptFrameBytes) return pipeline_.state_bytes();
    const size_t earlier = loaded_.bytes <= kSmallFrameBytes ? FrameWindow::kMaxEarlier : work_.window.earlier.size();
    return pipeline_.state_bytes() + loaded_.bytes * static_cast<int64_t>(1 + earlier);
  }

  void Gather() override {
    if (loaded_.frame) pipeline_.Gather(work_);
  }

  void Measure() override {
    if (loaded_.frame) pipeline_.Measure(work_);
  }

  absl::Status Update(Answers& answers) override {
    if (!loaded_.frame) return task_.answer(nullptr, answers);
    Prediction prediction = pipeline_.Update(std::move(work_));
    return task_.answer(&prediction, answers);
  }

 private:
  FrameTask task_;
  Pipeline& pipeline_;
  SizedFrame loaded_;
  FrameWork work_;
};

}  // namespace

absl::StatusOr<Engine> Engine::Create(const AnalyzerOptions& options, const AnalysisHost& host) {
  FOVEA_RETURN_IF_ERROR(options.Validate());
  Engine engine;
  for (const AnalysisKind* kind : AnalysisTable()) {
    if (!RunsAnalysis(options, kind->facts().name)) continue;
    FOVEA_ASSIGN_OR_RETURN(engine.makers_.emplace_back(), kind->Open(options, host));
    engine.uses_sound_ |= kind->facts().uses_sound;
  }
  return engine;
}

std::shared_ptr<Pipeline> Engine::NewPipeline(const PipelineUse& use) const {
  auto pipeline = std::make_shared<Pipeline>(use.last_track_id);
  for (const AnalysisMaker& make : makers_) pipeline->Add(make(use));
  return pipeline;
}

SizedFrame MakeFrame(Picture picture, Timestamp time, Detail detail, std::vector<float> sound) {
  if (detail != Detail::kNone) picture = Shrink(std::move(picture), LongSide(detail));
  const int64_t bytes =
      FrameBytes(picture.size, picture.ByteSize(), detail) + std::ssize(sound) * int64_t{sizeof(float)};
  RunningStep::NeedMemory(bytes);
  return {std::make_shared<const Frame>(picture, time, detail, std::move(sound)), bytes};
}

int64_t MostFrameBytes(cv::Size still, Detail detail) {
  while (std::max(still.width, still.height) / 2 >= LongSide(detail)) still = (still + cv::Size(1, 1)) / 2;
  return FrameBytes(still, int64_t{3} * still.area(), detail);
}

std::unique_ptr<Job> MakeFrameJob(FrameTask task) { return std::make_unique<PipelineJob>(std::move(task)); }

}  // namespace fovea
