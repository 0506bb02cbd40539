// Where the jobs on files get their predictions.
#pragma once

#include "fovea/analyzer.h"
#include "src/render/paced_reader.h"

namespace fovea {

// What the analysis found in one frame.
struct FrameSaliency {
  Timestamp time{};
  cv::Size display_size;  // Empty for a frame that a live input had to skip, which has only its time.
  cv::Rect window;
  Map density;  // Over the whole picture, if it was asked for.
  bool starts_shot = false;
  std::shared_ptr<const CropScene> scene;  // If it was asked for.

  bool skipped() const { return display_size.empty(); }
};

FrameSaliency SaliencyOf(const Prediction& prediction, bool with_density);

struct SaliencyRequest {
  std::optional<double> aspect;  // Unset: each window is the whole picture.
  bool look_ahead = false;       // Plan the windows a shot at a time. Otherwise they are the live crop's.
  bool densities = false;
  std::optional<SceneOptions> scenes;  // Asks for scenes, in place of windows and densities.
};

// AnalyzerSource and the command line's ServerSource implement it, and give the same answers. Thread-safe.
class SaliencySource {
 public:
  using Sink = std::function<absl::Status(FrameSaliency)>;

  virtual ~SaliencySource() = default;

  // Fails if the request would fail for every input, as with an unknown model.
  virtual absl::Status Check(const SaliencyRequest& request) const = 0;

  // Reads all frames and hands each to `sink`, in order and on the calling thread. If the reader fails, the frames
  // before that still reach the sink.
  virtual absl::Status Analyze(MediaReader& reader, const SaliencyRequest& request, const StreamingOptions& streaming,
                               const Sink& sink) const = 0;
};

// An Analyzer in this process.
std::shared_ptr<const SaliencySource> MakeAnalyzerSource(const AnalyzerOptions& options);

}  // namespace fovea
