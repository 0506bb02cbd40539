// An edit plan says how each frame of a source is shown in another aspect ratio. The director writes it, people correct
// it, and the renderer follows it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "fovea/frame/pane.h"

namespace fovea {

enum class Layout {
  kWindow,  // One pane fills the output.
  kStack,   // Two or three panes share it.
  kFit,     // A wider part of the picture is shown smaller, on a backdrop.
};

// How a pane goes from one keyframe to the next.
enum class Easing {
  kSmooth,  // It starts and stops gently, passes through further keyframes without a jolt, and never overshoots.
  kLinear,
  kHold,  // It stays, and jumps at the next keyframe.
};

struct Keyframe {
  int frame = 0;
  cv::Rect source;  // In pixels of the displayed picture.
  Easing easing = Easing::kSmooth;

  bool operator==(const Keyframe&) const = default;
};

// Frames count from 0, and a range includes its last one.
struct FrameRange {
  int first = 0, last = 0;

  bool Contains(int frame) const { return frame >= first && frame <= last; }
  bool operator==(const FrameRange&) const = default;
};

struct PlannedPane {
  cv::Rect2d output = {0, 0, 1, 1};  // In shares of the output's width and height.
  std::string subject;               // For a person to read, such as "face 3" or "caption". It may be empty.
  // In order, and at least one. The pane rests before the first and after the last.
  std::vector<Keyframe> keyframes;
  std::optional<FrameRange> frames;  // Set if it is shown for only a part of its segment, as a caption is.

  cv::Rect2d SourceAt(int frame) const;
  bool operator==(const PlannedPane&) const = default;
};

// A run of frames in one layout, with no cut in it.
struct Segment {
  FrameRange frames;
  double first_seconds = 0, last_seconds = 0;  // The times of those frames, for finding them in a player.
  int shot = 0;                                // Of the source, from 0.
  cv::Size picture;                            // The source's displayed size here.
  Layout layout = Layout::kWindow;
  std::string reason;     // Why it was chosen, for a person to read.
  double confidence = 1;  // From 0 to 1. Look at the lowest first.
  std::vector<PlannedPane> panes;

  std::vector<Pane> PanesAt(int frame) const;
  bool operator==(const Segment&) const = default;
};

struct PlanSource {
  cv::Size size;  // Of the first frame, as displayed.
  int frames = 0;
  double seconds = 0;       // From the start of the first frame to the end of the last.
  std::string fingerprint;  // Of the file. Empty if the plan was made without one.

  bool operator==(const PlanSource&) const = default;
};

struct EditPlan {
  PlanSource source;
  double aspect = 9.0 / 16;  // The output's width over its height.
  Backdrop backdrop = Backdrop::kBlur;
  std::vector<Segment> segments;  // In order. Each frame of the source is in exactly one.
  int poster_frame = 0;           // A sharp and typical one.

  // InvalidArgument if it cannot be rendered. The message starts with the place, such as "segments[2].panes[0]".
  absl::Status Validate() const;

  // The plan must be valid. A frame past the end gets the last segment.
  const Segment& SegmentAt(int frame) const;
  bool operator==(const EditPlan&) const = default;
};

// The share of the output along each side that a platform's buttons cover, from 0 to 0.4.
struct Margins {
  double top = 0, right = 0, bottom = 0, left = 0;
};

// What the director may do.
struct DirectorOptions {
  double aspect = 9.0 / 16;  // The output's width over its height, from 0.01 to 100.
  std::vector<Layout> layouts = {Layout::kWindow, Layout::kStack, Layout::kFit};  // At least one.
  Margins margins;                                                                // Faces and text stay clear of them.
  Backdrop backdrop = Backdrop::kBlur;

  absl::Status Validate() const;
};

}  // namespace fovea
