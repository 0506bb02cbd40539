#include "src/reframe/objective.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "src/reframe/tune.h"

namespace fovea::reframe {
namespace {

constexpr float kOutOfSight = 0.1F;  // A line's box has this much room around its ink.

float Ramp(float value, float zero, float one) { return std::clamp((value - zero) / (one - zero), 0.0F, 1.0F); }

cv::Point2f CentreOf(const cv::Rect2f& box) { return {box.x + box.width / 2, box.y + box.height / 2}; }

// From 0 in the window's middle to 1 at the middle of a side.
float OffCentre(cv::Point2f point, const cv::Rect2f& window) {
  const cv::Point2f off = point - CentreOf(window);
  const float x = 2 * off.x / window.width, y = 2 * off.y / window.height;
  return std::min(x * x + TUNE(VERT, 0.5F) * y * y, 1.0F);
}

// A share of it comes from the window's inner parts, which centres a subject when that loses no gaze.
float GazeShown(const Moment& moment, const cv::Rect2f& window) {
  constexpr std::array kInnerParts = {0.7F, 0.35F};
  const bool is_tall = window.height > window.width;
  float inner = 0;
  for (const float part : kInnerParts) {
    const cv::Size2f size(window.width * (is_tall ? part : std::sqrt(part)),
                          window.height * (is_tall ? 1 : std::sqrt(part)));
    inner += moment.gaze_ahead.Within({CentreOf(window) - cv::Point2f(size) / 2, size});
  }
  return std::lerp(moment.gaze.Within(window), inner / kInnerParts.size(), TUNE(CENTRE, 0.12F));
}

// As ShareIn(), but of as much as a window of that size could hold.
float ShareOfMost(const cv::Rect2f& box, const cv::Rect2f& window) {
  return (box & window).area() / (std::min(box.width, window.width) * std::min(box.height, window.height));
}

void AssessHead(const Head& head, float worth, std::span<const Viewport> panes, const Remit& remit, Assessment& total) {
  const cv::Rect2f& face = head.face.box;
  float best = 0, times_shown = 0;
  for (const Viewport& pane : panes) {
    if (!head.face.panel.empty()) {
      const float inside = ShareIn(pane.source, head.face.panel);
      const float crossing =
          Ramp(std::min({inside, 1 - inside, 1 - ShareIn(head.face.panel, pane.source)}), 0.005F, 0.05F);
      total.faults += TUNE(SEAM, 0.15F) * crossing;
    }
    if ((head.box & pane.source).empty()) continue;
    // A head that cannot fit is centred instead. Only a still has to show all of it.
    const float whole =
        remit.is_still && !remit.is_crop ? ShareIn(head.box, pane.clear) : ShareOfMost(head.box, pane.clear);
    const float seen = ShareOfMost(head.box, pane.source);
    const float cut = std::min(ShareOfMost(face & head.box, pane.source) * 1.5F, 1 - seen);
    total.faults += head.slice_cost * Ramp(cut, TUNE(CUT0, 0.03F), TUNE(CUT1, 0.15F));
    times_shown += seen;
    // Room in front of the face, and the eyes above the middle.
    const cv::Point2f aim =
        CentreOf(face) + cv::Point2f(head.face.facing * std::min(0.3F * face.width,
                                                                 std::max(pane.clear.width - head.box.width, 0.0F) / 4),
                                     std::min(0.12F * pane.clear.height, 0.3F * face.height) - 0.1F * face.height);
    const float size = pane.zoom < 1 ? pane.zoom : std::pow(std::min(pane.zoom, head.wanted_zoom), TUNE(ZOOMPOW, 0.4F));
    best = std::max(best, std::lerp(whole, Ramp(whole, 0.85F, 1), 0.8F) * size *
                              (1 - TUNE(HOFF, 0.15F) * OffCentre(aim, pane.clear)));
  }
  total.shown += worth * best;
  total.faults += TUNE(TWICE, 0.3F) * std::max(times_shown - 1, 0.0F);
}

// Text that is whole can be read even when it is small.
float WholeAndLegible(const Thing& thing, std::span<const Viewport> panes) {
  float best = 0;
  for (const Viewport& pane : panes) {
    const float whole = Ramp(ShareIn(thing.box, pane.clear), 0.97F, 1);
    if (whole == 0) continue;
    const float off_centre = OffCentre({CentreOf(thing.box).x, CentreOf(pane.clear).y}, pane.clear);
    best = std::max(best, whole * std::pow(std::min(pane.zoom, 1.0F), 0.1F) * (1 - 0.2F * off_centre));
  }
  return best;
}

void AssessLine(const Words& line, std::span<const Viewport> panes, Assessment& total) {
  for (const Viewport& pane : panes) {
    const float seen = ShareIn(line.box, pane.source);
    if (seen == 0) continue;
    total.faults +=
        line.slice_cost * std::min(Ramp(seen, 0, kOutOfSight), Ramp(ShareIn(line.box, pane.clear), 1, 0.97F));
  }
  if (line.worth > 0) total.shown += line.worth * (NeedsOwnPane(line, panes) ? 0.8F : WholeAndLegible(line, panes));
}

float TargetShown(const Thing& target, std::span<const Viewport> panes) {
  float best = 0;
  for (const Viewport& pane : panes) {
    const float centred = 1 - 0.25F * OffCentre(CentreOf(target.box), pane.clear);
    best = std::max(best, ShareIn(target.box, pane.clear) * centred * std::min(pane.zoom, 1.0F));
  }
  return best;
}

}  // namespace

float ShareIn(const cv::Rect2f& box, const cv::Rect2f& window) {
  const float width = std::min(box.x + box.width, window.x + window.width) - std::max(box.x, window.x);
  const float height = std::min(box.y + box.height, window.y + window.height) - std::max(box.y, window.y);
  return width > 0 && height > 0 ? width * height / box.area() : 0;
}

bool NeedsOwnPane(const Words& line, std::span<const Viewport> panes) {
  const auto hides = [&](const Viewport& pane) { return ShareIn(line.box, pane.source) < kOutOfSight; };
  return line.role == TextRole::kCaption && std::ranges::all_of(panes, hides);
}

Assessment Assess(const Moment& moment, std::span<const Viewport> panes, const Remit& remit, const Brief& brief) {
  Assessment total;
  for (size_t i = 0; i < panes.size(); ++i) {
    float gaze = GazeShown(moment, panes[i].clear);
    for (const Viewport& earlier : panes.first(i)) {
      gaze -= moment.gaze.Within(panes[i].clear & earlier.clear);
      total.faults += TUNE(OVERLAP, 0.1F) * ShareIn(panes[i].source, earlier.source);
    }
    total.shown += moment.gaze_worth * gaze * std::min(panes[i].zoom, 1.0F);
  }
  for (const Head& head : moment.heads) {
    const bool is_briefed = std::ranges::count(brief.people, head.face.id) > 0;
    AssessHead(head, is_briefed ? TUNE(BRIEF, 0.6F) : brief.share_of_the_rest * head.worth, panes, remit, total);
  }
  for (const Words& line : moment.lines) AssessLine(line, panes, total);
  for (const Thing& target : moment.targets) total.shown += target.worth * TargetShown(target, panes);
  if (moment.page.worth > 0) total.shown += moment.page.worth * WholeAndLegible(moment.page, panes);
  return total;
}

}  // namespace fovea::reframe
