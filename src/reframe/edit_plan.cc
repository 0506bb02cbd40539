#include "fovea/reframe/edit_plan.h"

#include <algorithm>
#include <array>

#include "fovea/base/status.h"
#include "src/reframe/framing.h"

namespace fovea {
namespace {

// The slope at a keyframe between stretches with these slopes. It is 0 where the pane rests or turns back, and else
// their harmonic mean, which keeps a cubic from overshooting (Fritsch and Butland).
double SlopeBetween(double before, double after) {
  return before * after > 0 ? 2 * before * after / (before + after) : 0;
}

double Interpolate(const std::vector<Keyframe>& keys, size_t from, int frame, int cv::Rect::* part) {
  const auto slope_after = [&](size_t key) {
    if (key + 1 >= keys.size() || keys[key].easing == Easing::kHold) return 0.0;
    return 1.0 * (keys[key + 1].source.*part - keys[key].source.*part) / (keys[key + 1].frame - keys[key].frame);
  };
  const double length = keys[from + 1].frame - keys[from].frame, u = (frame - keys[from].frame) / length;
  const double slope = slope_after(from), straight = keys[from].source.*part + slope * length * u;
  if (keys[from].easing != Easing::kSmooth) return straight;
  const double first = from == 0 ? 0 : SlopeBetween(slope_after(from - 1), slope);
  const double last = SlopeBetween(slope, slope_after(from + 1));
  return straight + length * u * (1 - u) * ((first - slope) * (1 - u) - (last - slope) * u);
}

}  // namespace

cv::Rect2d PlannedPane::SourceAt(int frame) const {
  const auto next = std::ranges::upper_bound(keyframes, frame, {}, &Keyframe::frame);
  if (next == keyframes.begin()) return keyframes.front().source;
  if (next == keyframes.end()) return keyframes.back().source;
  const auto at = [&](int cv::Rect::* part) {
    return Interpolate(keyframes, next - keyframes.begin() - 1, frame, part);
  };
  return {at(&cv::Rect::x), at(&cv::Rect::y), at(&cv::Rect::width), at(&cv::Rect::height)};
}

std::vector<Pane> Segment::PanesAt(int frame) const {
  std::vector<Pane> shown;
  for (const PlannedPane& pane : panes) {
    if (pane.frames && !pane.frames->Contains(frame)) continue;
    // A pan and a zoom that are eased apart may pass the picture's edge by a little.
    cv::Rect2d source = pane.SourceAt(frame);
    source.x = std::max(0.0, std::min(source.x, picture.width - source.width));
    source.y = std::max(0.0, std::min(source.y, picture.height - source.height));
    shown.push_back({source, pane.output});
  }
  return shown;
}

const Segment& EditPlan::SegmentAt(int frame) const {
  const auto found = std::ranges::lower_bound(segments, frame, {}, [](const Segment& one) { return one.frames.last; });
  return found == segments.end() ? segments.back() : *found;
}

absl::Status DirectorOptions::Validate() const {
  constexpr double kWidestMargin = 0.4;
  FOVEA_RETURN_IF_ERROR(CheckAspect(aspect));
  if (layouts.empty()) return InvalidArgument("layouts is empty; choose from window, stack and fit");
  for (const double margin : std::array{margins.top, margins.right, margins.bottom, margins.left}) {
    if (margin >= 0 && margin <= kWidestMargin) continue;
    return InvalidArgument("a margin covers {:g}% of the output; each must be from 0 to {:g}%", 100 * margin,
                           100 * kWidestMargin);
  }
  return absl::OkStatus();
}

}  // namespace fovea
