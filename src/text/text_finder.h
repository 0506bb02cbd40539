// Finds the lines of text in one stream.
#pragma once

#include <optional>
#include <vector>

#include <absl/status/status.h>

#include "fovea/frame/frame.h"
#include "src/text/line_tracker.h"

namespace fovea {

// As in TextOptions.
struct TextFinderOptions {
  static constexpr double kMinSmallestLine = 0.002;

  std::optional<float> min_score;
  std::optional<float> smallest_line;

  absl::Status Validate() const;
};

// In the three steps of a Pipeline. The detector runs on keyframes and when a caption ends, and a LineTracker fills the
// gaps.
class TextFinder {
 public:
  static constexpr double kKeyframeSeconds = 0.25;
  static constexpr int64_t kMaxStateBytes = kMaxTextLines * StrokePattern::kMaxBytes;

  struct Work {
    bool key_frame = false;
    std::vector<TextLine> detections;
  };

  // The options must be valid, and the detector must outlive this.
  TextFinder(const TextDetector& detector, const TextFinderOptions& options);

  // What the frames must hold.
  Detail detail() const { return detail_; }

  Work Plan(const FrameWindow& window);
  void Measure(const FrameWindow& window, Work& work) const;
  // In pixels of the displayed picture, from the top down.
  std::vector<TextLine> Update(const FrameWindow& window, const Work& work);

 private:
  std::vector<TextLine> Search(const cv::Mat1b& picture) const;

  const TextDetector* detector_;
  Detail detail_ = Detail::k704;
  float min_score_;
  double last_keyframe_ = 0;  // In seconds. Used only by Plan.

  // Used only by Update.
  LineTracker tracker_;
  cv::Size tracked_size_;
  bool searched_between_ = false;  // Since the last keyframe.
};

}  // namespace fovea
