// An edit plan as the tracks and clips of a video editor.
#pragma once

#include <vector>

#include "src/render/export/plan_files.h"

namespace fovea {

// A pane, for as long as it is shown. It points into the plan.
struct PaneClip {
  const Segment* segment = nullptr;
  const PlannedPane* pane = nullptr;
  FrameRange frames;

  // One for each of its frames.
  std::vector<cv::Rect2d> Sources() const;
  // Such as "stack, face 3".
  std::string Name() const;
};

// From the bottom up, each in the order of time.
using PaneTracks = std::vector<std::vector<PaneClip>>;

// As few tracks as keep later panes over earlier ones.
absl::StatusOr<PaneTracks> TracksOf(const EditPlan& plan);

// An editor's timeline has a constant rate. These are the ticks nearest to the source's frames, from 0, and then the
// tick at which the source ends.
std::vector<int64_t> TicksOf(const EditPlan& plan, const ExportSource& source);

// Where the whole picture lies when `part` of it is shown in `place`.
cv::Rect2d WholePictureAt(cv::Size picture, const cv::Rect2d& part, const cv::Rect2d& place);

// Whether the rest of the picture would then be seen around `place`, unless it is cut off.
bool SpillsOver(const cv::Rect2d& whole_picture, const cv::Rect& place, cv::Size output);

std::string_view LayoutWord(Layout layout);

absl::Status CheckExportSource(const EditPlan& plan, const ExportSource& source);

}  // namespace fovea
