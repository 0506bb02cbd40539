#pragma once

#include "src/reframe/direction.h"

namespace fovea {

// Writes down what a director does on each frame as segments with a few keyframes. Not thread-safe.
class PlanBuilder {
 public:
  explicit PlanBuilder(const DirectorOptions& options)
      : plan_{.aspect = options.aspect, .backdrop = options.backdrop} {}

  // Takes the frames in order. The first must have a picture; a later one without is shown as the one before.
  void Add(const Direction& direction);

  int frames() const { return plan_.source.frames; }
  int64_t bytes() const;

  // After at least one frame.
  EditPlan Finish();

 private:
  struct OpenPane {
    PlannedPane pane;
    int first_frame = 0;
    std::vector<cv::Rect2f> sources;  // One for each frame.
  };

  void ClosePanes(size_t kept);
  void CloseSegment();

  EditPlan plan_;
  int64_t closed_bytes_ = 0;
  int shot_ = -1;
  Direction last_;
  double first_seconds_ = 0, last_step_ = 0;
  std::vector<OpenPane> open_;             // The last segment's panes that are shown now.
  std::vector<PlannedPane> closed_panes_;  // And those that are over.
  std::vector<float> confidences_;         // Of its frames.
};

}  // namespace fovea
