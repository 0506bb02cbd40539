#include "src/reframe/take_search.h"

#include <algorithm>
#include <numeric>

#include "src/base/checkpoint.h"
#include "src/reframe/path_search.h"

namespace fovea::reframe {
namespace {

// In score times seconds.
constexpr float kCutCost = 0.25F;
constexpr float kBlindPanCost = 0.01F;  // For each place that it moves while all the worth is out of sight.

float CutCost(const Take& from, std::span<const Viewport> before, const Take& to, std::span<const Viewport> after) {
  if (from.layout == Layout::kFit && to.layout == Layout::kFit) return 3 * kCutCost;
  if (from.layout == Layout::kFit || to.layout == Layout::kFit) return 2 * kCutCost;
  if (from.layout != to.layout || before.size() != after.size()) return kCutCost;
  // A picture that only shifts or grows a little looks like a mistake. One that stays as it is looks fine.
  for (size_t pane = 0; pane < before.size(); ++pane) {
    const cv::Rect2f &was = before[pane].source, &is = after[pane].source;
    if (was != is && (was & is).area() > 0.45F * std::max(was.area(), is.area())) return 4 * kCutCost;
  }
  return kCutCost;
}

// What the take's cameras pay for moving into this tick. A pan from one head to another shows half faces and walls.
float CostOfMoving(const Take& take, const Rushes& rushes, int64_t tick, const Moment& moment,
                   std::span<const Viewport> panes) {
  float cost = 0;
  for (size_t pane = 0; pane < panes.size(); ++pane) {
    const Camera& camera = rushes.cameras[take.cameras[pane]];
    const int before = camera.PlaceOnTick(tick - 1), speed = camera.PlaceOnTick(tick) - before;
    cost += MoveCost(before - camera.PlaceOnTick(tick - 2), speed);
    float missing = 0;
    for (const Head& head : moment.heads) missing += head.worth * (1 - ShareIn(head.box, panes[pane].source));
    if (camera.people().empty()) cost += kBlindPanCost * static_cast<float>(std::abs(speed)) * missing;
  }
  return cost;
}

}  // namespace

std::vector<Viewport> ViewportsOf(const Take& take, const Rushes& rushes, int64_t tick) {
  std::vector<Viewport> panes;
  for (const size_t index : take.cameras) {
    panes.push_back(rushes.cameras[index].ViewportAt(rushes.cameras[index].PlaceOnTick(tick)));
  }
  return panes;
}

std::vector<size_t> BestEdit(std::span<const Moment> moments, int64_t first_tick, const Rushes& rushes,
                             const Remit& remit, bool goes_on, cv::Range may_cut) {
  constexpr float kBarred = -1e9F;
  const size_t count = rushes.takes.size();
  std::vector<float> totals(count, goes_on ? kBarred : 0), next(count);
  totals.front() = 0;
  std::vector<std::vector<size_t>> came_from;
  std::vector<std::vector<Viewport>> panes(count);
  for (int row = 0; row < std::ssize(moments); ++row) {
    Checkpoint();
    const Moment& moment = moments[row];
    for (size_t take = 0; take < count; ++take) panes[take] = ViewportsOf(rushes.takes[take], rushes, first_tick + row);
    std::vector<size_t>& from = came_from.emplace_back(count);
    std::iota(from.begin(), from.end(), 0);
    const bool cuts = row >= may_cut.start && row < may_cut.end;
    for (size_t to = 0; to < count; ++to) {
      const Take& take = rushes.takes[to];
      next[to] = totals[to];
      for (size_t other = 0; cuts && other < count; ++other) {
        if (totals[other] - kCutCost <= next[to]) continue;
        const float total = totals[other] - CutCost(rushes.takes[other], panes[other], take, panes[to]);
        if (total > next[to]) std::tie(next[to], from[to]) = std::pair(total, other);
      }
      next[to] += moment.seconds * (Assess(moment, panes[to], remit).score() - take.cost) -
                  CostOfMoving(take, rushes, first_tick + row, moment, panes[to]);
    }
    totals.swap(next);
  }

  std::vector<size_t> edit(moments.size());
  auto take = static_cast<size_t>(std::ranges::max_element(totals) - totals.begin());
  for (int64_t row = std::ssize(moments) - 1; row >= 0; take = came_from[row--][take]) edit[row] = take;
  return edit;
}

}  // namespace fovea::reframe
