// EditPlan::Validate. It refuses only what cannot be rendered, so that a small edit needs no others to go with it: a
// keyframe or a caption may lie outside its segment, and the layout, the times and the shot need not match.
#include <cmath>
#include <map>

#include "fovea/base/limits.h"
#include "fovea/base/status.h"
#include "fovea/reframe/edit_plan.h"

namespace fovea {
namespace {

constexpr int kMaxPanesShown = 16;

// Each check's message starts with a field of what it was given.
absl::Status InPart(const absl::Status& status, std::string_view list, size_t index) {
  return status.ok() ? status : InvalidArgument("{}[{}].{}", list, index, Message(status));
}

std::string NameFrames(int64_t first, int64_t last) {
  return first == last ? fmt::format("frame {}", first) : fmt::format("frames {} to {}", first, last);
}

absl::Status CheckPlanNumber(double value, std::string_view field) {
  return std::isfinite(value) ? absl::OkStatus() : InvalidArgument("{}: it is {}; give a number", field, value);
}

absl::Status CheckPlanSize(cv::Size size, std::string_view field) {
  const int most = FrameLimits().max_side;
  if (!size.empty() && size.width <= most && size.height <= most) return absl::OkStatus();
  return InvalidArgument("{}: it is {}x{}; give the size of the displayed picture, from 1 to {} pixels a side", field,
                         size.width, size.height, most);
}

absl::Status CheckPlanFrame(int frame, const EditPlan& plan, std::string_view field) {
  if (frame >= 0 && frame < plan.source.frames) return absl::OkStatus();
  return InvalidArgument("{}: the source has no frame {}; give one from 0 to {}", field, frame, plan.source.frames - 1);
}

absl::Status CheckPlanRange(FrameRange frames, std::string_view what) {
  if (frames.first <= frames.last) return absl::OkStatus();
  return InvalidArgument("frames: the last, {}, is before the first, {}; correct them, or delete the {}", frames.last,
                         frames.first, what);
}

absl::Status CheckPaneOutput(const cv::Rect2d& output) {
  constexpr double kRounding = 1e-6;
  if (output.x >= 0 && output.y >= 0 && output.width >= kRounding && output.height >= kRounding &&
      output.x + output.width <= 1 + kRounding && output.y + output.height <= 1 + kRounding) {
    return absl::OkStatus();
  }
  return InvalidArgument(
      "output: x {}, y {}, w {}, h {} is not a part of the output; give shares of it, with w and h above 0, and x + w "
      "and y + h at most 1",
      output.x, output.y, output.width, output.height);
}

absl::Status CheckInPicture(int start, int length, int side, char start_name, char length_name) {
  if (length < 1 || length > side) {
    return InvalidArgument("source: {} is {}; give from 1 to the picture's {} pixels", length_name, length, side);
  }
  if (start >= 0 && start <= side - length) return absl::OkStatus();
  return InvalidArgument("source: {0} is {1}, so it reaches outside the picture; with {2} {3}, give {0} from 0 to {4}",
                         start_name, start, length_name, length, side - length);
}

// `shape` is the width over the height of the pane's place in the output.
absl::Status CheckSourceRect(const cv::Rect& source, cv::Size picture, double shape) {
  FOVEA_RETURN_IF_ERROR(CheckInPicture(source.x, source.width, picture.width, 'x', 'w'));
  FOVEA_RETURN_IF_ERROR(CheckInPicture(source.y, source.height, picture.height, 'y', 'h'));
  constexpr double kStretch = 1.02, kPixels = 2;
  const double width = source.width, height = source.height;
  if (width - kPixels <= (height + kPixels) * shape * kStretch &&
      width + kPixels >= (height - kPixels) * shape / kStretch) {
    return absl::OkStatus();
  }
  const double fitting_width = std::round(height * shape), fitting_height = std::round(width / shape);
  std::string remedy;
  if (fitting_width <= picture.width) remedy = fmt::format("w {} or ", fitting_width);
  if (fitting_height <= picture.height) remedy += fmt::format("h {} or ", fitting_height);
  return InvalidArgument("source: {}x{} would be stretched by {:.0f}% to fill the pane; give {}another `output`", width,
                         height, 100 * (std::max(width / height / shape, shape * height / width) - 1), remedy);
}

absl::Status CheckKeyframe(const PlannedPane& pane, size_t index, cv::Size picture, const EditPlan& plan) {
  const Keyframe& keyframe = pane.keyframes[index];
  FOVEA_RETURN_IF_ERROR(CheckPlanFrame(keyframe.frame, plan, "frame"));
  if (index > 0 && keyframe.frame <= pane.keyframes[index - 1].frame) {
    return InvalidArgument("frame: {} is not after the keyframe before, at {}; put them in order, one to a frame",
                           keyframe.frame, pane.keyframes[index - 1].frame);
  }
  return CheckSourceRect(keyframe.source, picture, plan.aspect * pane.output.width / pane.output.height);
}

absl::Status CheckPlannedPane(const PlannedPane& pane, cv::Size picture, const EditPlan& plan) {
  FOVEA_RETURN_IF_ERROR(CheckPaneOutput(pane.output));
  if (pane.frames) FOVEA_RETURN_IF_ERROR(CheckPlanRange(*pane.frames, "pane"));
  if (pane.keyframes.empty()) return InvalidArgument("keyframes: there are none; add one, or delete the pane");
  for (size_t i = 0; i < pane.keyframes.size(); ++i) {
    FOVEA_RETURN_IF_ERROR(InPart(CheckKeyframe(pane, i, picture, plan), "keyframes", i));
  }
  return absl::OkStatus();
}

absl::Status CheckPanesShown(const Segment& segment) {
  const FrameRange whole = segment.frames;
  std::map<int, int> changes = {{whole.first, 0}, {whole.last + 1, 0}};  // In the number of panes, by frame.
  for (const PlannedPane& pane : segment.panes) {
    const FrameRange own = pane.frames.value_or(whole);
    if (own.first > whole.last || own.last < whole.first) continue;
    ++changes[std::max(own.first, whole.first)];
    --changes[std::min(own.last, whole.last) + 1];
  }
  int shown = 0;
  for (auto change = changes.begin(); change->first <= whole.last; ++change) {
    shown += change->second;
    if (shown >= 1 && shown <= kMaxPanesShown) continue;
    const std::string frames = NameFrames(change->first, std::next(change)->first - 1);
    if (shown == 0) return InvalidArgument("panes: none is shown in {}; add a pane without `frames`", frames);
    return InvalidArgument("panes: {} are shown in {}; the limit is {}, so delete some", shown, frames, kMaxPanesShown);
  }
  return absl::OkStatus();
}

absl::Status CheckSegmentFrames(const EditPlan& plan, size_t index) {
  const FrameRange frames = plan.segments[index].frames;
  FOVEA_RETURN_IF_ERROR(CheckPlanFrame(frames.first, plan, "frames.first"));
  FOVEA_RETURN_IF_ERROR(CheckPlanFrame(frames.last, plan, "frames.last"));
  FOVEA_RETURN_IF_ERROR(CheckPlanRange(frames, "segment"));
  if (const int due = index == 0 ? 0 : plan.segments[index - 1].frames.last + 1; frames.first != due) {
    const std::string problem = frames.first > due ? "no segment holds " + NameFrames(due, frames.first - 1)
                                                   : "earlier segments also hold " + NameFrames(frames.first, due - 1);
    const bool can_move_other = index > 0 && frames.first > plan.segments[index - 1].frames.first;
    return InvalidArgument("frames.first: {}; start this one at {}{}", problem, due,
                           can_move_other ? fmt::format(", or end the one before at {}", frames.first - 1) : "");
  }
  if (const int end = plan.source.frames - 1; index + 1 == plan.segments.size() && frames.last < end) {
    return InvalidArgument("frames.last: no segment holds {}; end this one at {}", NameFrames(frames.last + 1, end),
                           end);
  }
  return absl::OkStatus();
}

absl::Status CheckSegment(const EditPlan& plan, size_t index) {
  const Segment& segment = plan.segments[index];
  FOVEA_RETURN_IF_ERROR(CheckSegmentFrames(plan, index));
  FOVEA_RETURN_IF_ERROR(CheckPlanNumber(segment.first_seconds, "first_seconds"));
  FOVEA_RETURN_IF_ERROR(CheckPlanNumber(segment.last_seconds, "last_seconds"));
  FOVEA_RETURN_IF_ERROR(CheckPlanNumber(segment.confidence, "confidence"));
  FOVEA_RETURN_IF_ERROR(CheckPlanSize(segment.picture, "picture"));
  for (size_t i = 0; i < segment.panes.size(); ++i) {
    FOVEA_RETURN_IF_ERROR(InPart(CheckPlannedPane(segment.panes[i], segment.picture, plan), "panes", i));
  }
  return CheckPanesShown(segment);
}

}  // namespace

absl::Status EditPlan::Validate() const {
  FOVEA_RETURN_IF_ERROR(CheckPlanSize(source.size, "source.size"));
  if (source.frames < 1) return InvalidArgument("source.frames: it is {}; give how many there are", source.frames);
  FOVEA_RETURN_IF_ERROR(CheckPlanNumber(source.seconds, "source.seconds"));
  if (!(aspect >= 0.01 && aspect <= 100)) {
    return InvalidArgument("aspect: it is {}; give the width over the height, from 0.01 to 100", aspect);
  }
  FOVEA_RETURN_IF_ERROR(CheckPlanFrame(poster_frame, *this, "poster_frame"));
  if (segments.empty()) return InvalidArgument("segments: there are none; each frame of the source needs one");
  for (size_t i = 0; i < segments.size(); ++i) FOVEA_RETURN_IF_ERROR(InPart(CheckSegment(*this, i), "segments", i));
  return absl::OkStatus();
}

}  // namespace fovea
