// What the Analyzer and the server share: options become pipelines, and pictures become jobs for the runtime.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "fovea/gaze/pipeline.h"
#include "src/engine/analysis_table.h"
#include "src/runtime/job.h"

namespace fovea {

// The analyses that some options ask for, with their models loaded. Thread-safe.
class Engine {
 public:
  // It checks the options, and takes the models from the host, whatever `options.models` is.
  static absl::StatusOr<Engine> Create(const AnalyzerOptions& options, const AnalysisHost& host);

  // A video needs one, and so does each still.
  std::shared_ptr<Pipeline> NewPipeline(const PipelineUse& use = {}) const;

  // Whether an analysis reads Frame::sound().
  bool uses_sound() const { return uses_sound_; }

 private:
  std::vector<AnalysisMaker> makers_;
  bool uses_sound_ = false;
};

struct SizedFrame {
  std::shared_ptr<const Frame> frame;  // Null if it was skipped or bad.
  int64_t bytes = 0;                   // Its approximate peak memory.
};

// Shrinks the picture to what `detail` needs. The frame counts against the budget of the running job, if there is one,
// so this may wait for memory.
SizedFrame MakeFrame(Picture picture, Timestamp time, Detail detail, std::vector<float> sound = {});

// The most that SizedFrame::bytes can be for a still of this size.
int64_t MostFrameBytes(cv::Size still, Detail detail);

// One frame for a pipeline.
struct FrameTask {
  std::shared_ptr<Pipeline> pipeline;
  bool still = false;  // The pipeline is for this frame alone.
  uint32_t dropped = 0;
  std::optional<HeadState> head;
  std::optional<double> exact_time;  // FrameWork::exact_time, if it is not the frame's own.
  std::function<SizedFrame()> load;  // Called in parallel with other frames'.
  // Called in order. `prediction` is null if there was no frame, and may be moved from.
  std::function<absl::Status(Prediction* prediction, Answers& answers)> answer;
};

std::unique_ptr<Job> MakeFrameJob(FrameTask task);

}  // namespace fovea
