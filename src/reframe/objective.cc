#include "src/reframe/objective.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace fovea::reframe {
namespace {

constexpr float kOutOfSight = 0.1F;  // A line's box has this much room around its ink.

// From 0 in the window's middle to 1 at the middle of a side.
float OffCentre(cv::Point2f point, const cv::Rect2f& window) {
  const cv::Point2f off = point - CentreOf(window);
  const float x = 2 * off.x / window.width, y = 2 * off.y / window.height;
  return std::min(x * x + y * y / 2, 1.0F);
}

// The share `centring` of it comes from the window's inner parts, which centres a subject when that loses no gaze.
float GazeShown(const Moment& moment, const cv::Rect2f& window, float centring) {
  constexpr std::array kInnerParts = {0.7F, 0.35F};
  const bool is_tall = window.height > window.width;
  float inner = 0;
  for (const float part : kInnerParts) {
    const cv::Size2f size(window.width * (is_tall ? part : std::sqrt(part)),
                          window.height * (is_tall ? 1 : std::sqrt(part)));
    inner += moment.gaze_ahead.Within({CentreOf(window) - cv::Point2f(size) / 2, size});
  }
  return std::lerp(moment.gaze.Within(window), inner / kInnerParts.size(), centring);
}

// Of a head that nearly fills the window, or overfills it, only the front of the face has to be in it.
cv::Rect2f PartToShow(const Head& head, cv::Size2f window) {
  constexpr float kMostOfWindow = 0.8F;
  const cv::Size2f size(std::min(head.box.width, kMostOfWindow * window.width),
                        std::min(head.box.height, kMostOfWindow * window.height));
  const cv::Size2f spare = head.box.size() - size;
  return {head.box.tl() + cv::Point2f(spare.width * (0.5F + head.face.facing / 3), spare.height * 0.65F), size};
}

// A head is hardly worse for being a little smaller, and a little better for being brought near.
float SizeFactor(float zoom) {
  constexpr float kLeastGoodZoom = 0.8F;
  return std::pow(std::max(zoom, kLeastGoodZoom), 0.35F) * std::min(zoom / kLeastGoodZoom, 1.0F);
}

// Where the window's middle should be: with room in front of the face, and the eyes above the middle.
cv::Point2f AimOf(const Head& head, const cv::Rect2f& part, cv::Size2f window) {
  const float ahead = std::min(0.3F * part.width, (window.width - part.width) / 4);
  const float below = std::min(0.15F * window.height, (window.height - part.height) / 4);
  return CentreOf(part) + cv::Point2f(head.face.facing * ahead, below);
}

// What a pane pays for showing a part of a panel with what lies outside it, or a sliver of its frame.
float SeamCost(const cv::Rect2f& panel, const cv::Rect2f& source) {
  constexpr float kSeamCost = 0.15F, kFrameWidth = 0.04F;
  const float inside = ShareIn(source, panel);
  if (inside == 0) return ShareIn(Grown(panel, kFrameWidth), source) > 0 ? kSeamCost / 2 : 0;
  // Parts that are side by side may lose their tops and bottoms together.
  const cv::Rect2f rows(panel.x, source.y, panel.width, source.height);
  const float held = ShareIn(panel.height > source.height ? rows : panel, source);
  return kSeamCost * Ramp(1 - std::max(inside, held), 0.005F, 0.05F);
}

void AssessHead(const Head& head, float worth, std::span<const Viewport> panes, const Remit& remit, Assessment& total) {
  constexpr float kCostOfShowingTwice = 0.3F, kZoomOfAnOverview = 0.4F;
  const cv::Rect2f& panel = head.face.panel;
  float best = 0, times_shown = 0;
  for (const Viewport& pane : panes) {
    if (!panel.empty()) total.faults += SeamCost(panel, pane.source);
    if (ShareIn(head.box, pane.source) == 0) continue;
    const cv::Rect2f part = remit.is_still && !remit.is_crop ? head.box : PartToShow(head, pane.clear.size());
    const float whole = ShareIn(part, pane.clear), seen = ShareIn(part, pane.source);
    // A wisp of hair may be in or out.
    const float cut = std::min(1.5F * ShareIn(head.face.box & head.box, pane.source), 1 - seen);
    total.faults += head.slice_cost * Ramp(cut, 0.03F, 0.15F);
    if (pane.zoom > kZoomOfAnOverview) times_shown += seen;

    const float centring = part != head.box ? 0.5F : remit.is_still ? 0.02F : 0.15F;
    const float composed = 1 - centring * OffCentre(AimOf(head, part, pane.clear.size()), pane.clear);
    const float own_pane = panel.empty() || ShareIn(pane.source, panel) > 0.95F ? 1 : 0.5F;
    best = std::max(best, std::lerp(whole, Ramp(whole, 0.85F, 1), 0.8F) *
                              SizeFactor(std::min(pane.zoom, head.wanted_zoom)) * composed * own_pane);
  }
  total.shown += worth * best;
  total.faults += kCostOfShowingTwice * std::max(times_shown - 1, 0.0F);
}

// Text that is whole can be read even when it is small.
float WholeAndLegible(const Thing& thing, std::span<const Viewport> panes) {
  float best = 0;
  for (const Viewport& pane : panes) {
    const float whole = Ramp(ShareIn(thing.box, pane.clear), 0.97F, 1);
    if (whole == 0) continue;
    const float off_centre = OffCentre({CentreOf(thing.box).x, CentreOf(pane.clear).y}, pane.clear);
    // A title is plainly off centre when one margin is narrower than the other.
    const float centring = thing.box.width > pane.clear.width / 2 ? 0.3F : 0.1F;
    best = std::max(best, whole * std::pow(std::min(pane.zoom, 1.0F), 0.1F) * (1 - centring * std::sqrt(off_centre)));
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

// It counts from `least_share` of it up, and for not much less when it is shown smaller.
float ThingShown(const Thing& thing, std::span<const Viewport> panes, float least_share, float centring) {
  float best = 0;
  for (const Viewport& pane : panes) {
    const float share = Ramp(ShareIn(thing.box, pane.clear), least_share, 0.97F);
    if (share == 0) continue;
    const float centred = 1 - centring * OffCentre(CentreOf(thing.box), pane.clear);
    best = std::max(best, share * centred * std::pow(std::min(pane.zoom, 1.0F), 0.25F));
  }
  return best;
}

}  // namespace

float Brief::WorthOf(const Head& head) const {
  constexpr float kWorthOfSubject = 0.6F;
  if (std::ranges::count(people, head.face.id) > 0) return kWorthOfSubject;
  return std::ranges::count(elsewhere, head.face.id) > 0 ? -kWorthOfSubject : share_of_the_rest * head.worth;
}

bool NeedsOwnPane(const Words& line, std::span<const Viewport> panes) {
  const auto hides = [&](const Viewport& pane) { return ShareIn(line.box, pane.source) < kOutOfSight; };
  return line.role == TextRole::kCaption && std::ranges::all_of(panes, hides);
}

Assessment Assess(const Moment& moment, std::span<const Viewport> panes, const Remit& remit, const Brief& brief) {
  constexpr float kCostOfOverlap = 0.1F;
  Assessment total;
  for (size_t i = 0; i < panes.size(); ++i) {
    float gaze = GazeShown(moment, panes[i].clear, remit.is_still ? 0.04F : 0.12F);
    for (const Viewport& earlier : panes.first(i)) {
      gaze -= moment.gaze.Within(panes[i].clear & earlier.clear);
      total.faults += kCostOfOverlap * ShareIn(panes[i].source, earlier.source);
    }
    total.shown += moment.gaze_worth * gaze * std::min(panes[i].zoom, 1.0F);
  }
  for (const Head& head : moment.heads) AssessHead(head, brief.WorthOf(head), panes, remit, total);
  for (const Words& line : moment.lines) AssessLine(line, panes, total);
  for (const Thing& figure : moment.figures) total.shown += figure.worth * ThingShown(figure, panes, 0.5F, 0.1F);
  for (const Thing& target : moment.targets) total.shown += target.worth * ThingShown(target, panes, 0, 0.25F);
  if (moment.page.worth > 0) total.shown += moment.page.worth * WholeAndLegible(moment.page, panes);
  return total;
}

float ConfidenceIn(const Moment& moment, std::vector<Viewport> panes, const Remit& remit) {
  if (moment.gaze_worth == 0) return 1;
  for (Viewport& pane : panes) pane.zoom = std::max(pane.zoom, 1.0F);
  const Assessment assessment = Assess(moment, panes, remit);
  return std::clamp(assessment.shown - 2 * assessment.faults, 0.0F, 1.0F);
}

}  // namespace fovea::reframe
