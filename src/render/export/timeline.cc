#include "src/render/export/timeline.h"

#include <cmath>
#include <map>

#include "fovea/base/status.h"

namespace fovea {
namespace {

using ClipsByLastFrame = std::map<int, PaneClip>;

// The lowest track that is free, and above every clip that `clip` is to hide a part of.
size_t TrackFor(const PaneClip& clip, const std::vector<ClipsByLastFrame>& tracks) {
  size_t chosen = tracks.size();
  for (size_t track = tracks.size(); track-- > 0;) {
    bool is_free = true;
    for (auto other = tracks[track].lower_bound(clip.frames.first);
         other != tracks[track].end() && other->second.frames.first <= clip.frames.last; ++other) {
      if (!(other->second.pane->output & clip.pane->output).empty()) return chosen;
      is_free = false;
    }
    if (is_free) chosen = track;
  }
  return chosen;
}

}  // namespace

std::vector<cv::Rect2d> PaneClip::Sources() const {
  const Segment alone{.picture = segment->picture, .panes = {*pane}};
  std::vector<cv::Rect2d> sources;
  for (int frame = frames.first; frame <= frames.last; ++frame) sources.push_back(alone.PanesAt(frame).front().source);
  return sources;
}

std::string PaneClip::Name() const {
  return fmt::format("{}{}{}", LayoutWord(segment->layout), pane->subject.empty() ? "" : ", ", pane->subject);
}

absl::StatusOr<PaneTracks> TracksOf(const EditPlan& plan) {
  constexpr size_t kMaxTracks = 64;
  std::vector<ClipsByLastFrame> tracks;
  for (const Segment& segment : plan.segments) {
    for (const PlannedPane& pane : segment.panes) {
      const FrameRange own = pane.frames.value_or(segment.frames);
      const PaneClip clip{
          &segment, &pane, {std::max(own.first, segment.frames.first), std::min(own.last, segment.frames.last)}};
      if (clip.frames.first > clip.frames.last) continue;
      const size_t track = TrackFor(clip, tracks);
      if (track == kMaxTracks) {
        return ResourceExhausted("segments[{}]: its panes hide one another on more than {} tracks; split the segment",
                                 &segment - plan.segments.data(), kMaxTracks);
      }
      if (track == tracks.size()) tracks.emplace_back();
      tracks[track][clip.frames.last] = clip;
    }
  }
  PaneTracks lists(tracks.size());
  for (size_t track = 0; track < tracks.size(); ++track) {
    for (const auto& [last, clip] : tracks[track]) lists[track].push_back(clip);
  }
  return lists;
}

std::vector<int64_t> TicksOf(const EditPlan& plan, const ExportSource& source) {
  constexpr double kLongestLastFrame = 60;
  const double rate = 1.0 * source.rate_numerator / source.rate_denominator;
  std::vector<int64_t> ticks;
  double seconds = 0;
  for (const Timestamp time : source.times) {
    seconds = std::max(seconds, Seconds(time) - Seconds(source.times.front()));
    ticks.push_back(std::llround(seconds * rate));
  }
  const double end = std::clamp(plan.source.seconds, seconds, seconds + kLongestLastFrame);
  ticks.push_back(std::max<int64_t>(ticks.back() + 1, std::llround(end * rate)));
  return ticks;
}

cv::Rect2d WholePictureAt(cv::Size picture, const cv::Rect2d& part, const cv::Rect2d& place) {
  const double across = place.width / part.width, down = place.height / part.height;
  return {place.x - part.x * across, place.y - part.y * down, picture.width * across, picture.height * down};
}

bool SpillsOver(const cv::Rect2d& whole_picture, const cv::Rect& place, cv::Size output) {
  const cv::Rect2d seen = whole_picture & cv::Rect2d({}, cv::Size2d(output));
  return seen.width > place.width + 0.25 || seen.height > place.height + 0.25;
}

std::string_view LayoutWord(Layout layout) {
  return layout == Layout::kWindow ? "window" : layout == Layout::kStack ? "stack" : "fit";
}

absl::Status CheckExportSource(const EditPlan& plan, const ExportSource& source) {
  if (std::ssize(source.times) != plan.source.frames) {
    return InvalidArgument("the plan has {} frames, and the source has {}; make a plan for this source",
                           plan.source.frames, source.times.size());
  }
  if (source.output.empty() || source.rate_numerator < 1 || source.rate_denominator < 1) {
    return InvalidArgument("an export needs the output's size and the source's frame rate");
  }
  return absl::OkStatus();
}

}  // namespace fovea
