#include "src/trajectory/scene/surfaces.h"

#include <algorithm>
#include <tuple>

#include "src/trajectory/statistics.h"

namespace fovea {
namespace {

using trajectory::Median;
using trajectory::RobustSigma;
using Impacts = std::vector<const Impact*>;

constexpr int kDeepestSplit = 3;
constexpr size_t kMaxLooks = 32;

template <typename Measure>
std::vector<double> Each(const Impacts& impacts, Measure measure) {
  std::vector<double> values;
  for (const Impact* impact : impacts) values.push_back(measure(*impact));
  return values;
}

double LevelOf(const Impact& impact) { return impact.normal.Of(impact.position) - impact.radius; }
double SpeedOf(const Impact& impact) { return Length(impact.velocity_in); }

Rebound ReboundOf(const Impacts& impacts) {
  std::vector<double> restitutions;
  std::vector<double> frictions;
  for (const Impact* impact : impacts) {
    if (const std::optional<double> restitution = impact->Restitution()) restitutions.push_back(*restitution);
    Vec3 along = impact->velocity_in;
    along[impact->normal.axis] = 0;
    if (Length(along) <= 0.08 * SpeedOf(*impact)) continue;
    frictions.push_back(std::clamp(1 - Dot(impact->velocity_out, along) / Dot(along, along), -0.5, 1.0));
  }
  Rebound rebound{.bounces = static_cast<int>(impacts.size())};
  if (!restitutions.empty()) rebound.restitution = Median(restitutions);
  if (!frictions.empty()) rebound.friction = Median(frictions);
  return rebound;
}

// Bounces without a look form the first group.
std::vector<Impacts> GroupByLook(const Impacts& impacts) {
  std::vector<Impacts> groups(1);
  for (const Impact* impact : impacts) {
    size_t nearest = 0;
    double least = 1;
    for (size_t i = 1; impact->look && i < groups.size(); ++i) {
      const double distance = LookDistance(*impact->look, *groups[i].front()->look);
      if (distance < least) std::tie(nearest, least) = std::pair(i, distance);
    }
    if (impact->look && nearest == 0 && groups.size() <= kMaxLooks) {
      nearest = groups.size();
      groups.emplace_back();
    }
    groups[nearest].push_back(impact);
  }
  return groups;
}

// Whether the levels spread by more than a ball falls in a tenth of a second, as a floor's do in perspective.
bool IsSeenInPerspective(const Impacts& impacts) {
  const auto into = [](const Impact& impact) { return -impact.normal.Of(impact.velocity_in); };
  const std::vector<double> levels = Each(impacts, LevelOf);
  return RobustSigma(levels) > 0.1 * Median(Each(impacts, into));
}

struct Split {
  size_t count = 0;  // Of the first part.
  double step = 0;   // Between the parts' medians.
  double sigma = 0;  // Within the parts, pooled.
};

// The best change point of a series, with at least `least` values on each side.
Split BestSplit(const std::vector<double>& values, size_t least) {
  double total = 0;
  for (const double value : values) total += value;
  const auto size = static_cast<double>(values.size());
  Split split;
  double best = 0;
  double sum = 0;
  for (size_t count = 1; count + least <= values.size(); ++count) {
    sum += values[count - 1] - total / size;
    const double gain = sum * sum / static_cast<double>(count * (values.size() - count));
    if (count >= least && gain > best) std::tie(best, split.count) = std::pair(gain, count);
  }
  if (split.count == 0) return split;
  const auto cut = values.begin() + static_cast<ptrdiff_t>(split.count);
  split.step = std::abs(Median({values.begin(), cut}) - Median({cut, values.end()}));
  split.sigma = std::lerp(RobustSigma({cut, values.end()}), RobustSigma({values.begin(), cut}),
                          static_cast<double>(split.count) / size);
  return split;
}

// Sorts the bounces by level. Returns how many lie on the lower of two distinct levels, or 0 if there is only one.
size_t SplitByLevel(Impacts& impacts) {
  std::ranges::stable_sort(impacts, {}, [](const Impact* impact) { return LevelOf(*impact); });
  const Split split = BestSplit(Each(impacts, LevelOf), 1);
  constexpr double kMinStepSeconds = 0.03;  // Of a ball's travel.
  const bool apart = split.step > std::max(5 * split.sigma, kMinStepSeconds * Median(Each(impacts, SpeedOf)));
  if (!apart) return 0;
  const auto cut = impacts.begin() + static_cast<ptrdiff_t>(split.count);
  const bool in_depth = IsSeenInPerspective(impacts) &&
                        (IsSeenInPerspective({impacts.begin(), cut}) || IsSeenInPerspective({cut, impacts.end()}));
  return in_depth && split.step < 10 * split.sigma ? 0 : split.count;
}

// The same for two materials side by side. Each bounce is compared with those of balls of the same appearance.
size_t SplitByMaterial(Impacts& impacts) {
  constexpr size_t kMinEach = 4;
  if (impacts.size() < 2 * kMinEach || IsSeenInPerspective(impacts)) return 0;
  std::vector<std::pair<const Impact*, double>> excesses;
  for (const Impacts& group : GroupByLook(impacts)) {
    const auto restitution = [](const Impact& impact) { return impact.Restitution().value_or(0); };
    if (group.empty()) continue;
    const std::vector<double> values = Each(group, restitution);
    const double middle = (trajectory::Quantile(values, 0.15) + trajectory::Quantile(values, 0.85)) / 2;
    for (size_t i = 0; i < group.size(); ++i) excesses.emplace_back(group[i], values[i] - middle);
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (axis == impacts.front()->normal.axis) continue;
    std::ranges::stable_sort(excesses, {}, [&](const auto& excess) { return excess.first->position[axis]; });
    if (excesses.front().first->position[axis] == excesses.back().first->position[axis]) continue;
    std::vector<double> values;
    for (const auto& [impact, excess] : excesses) values.push_back(excess);
    const Split split = BestSplit(values, std::max(kMinEach, values.size() / 10));
    if (split.step < std::max(2.5 * split.sigma, 0.05)) continue;
    std::ranges::transform(excesses, impacts.begin(), [](const auto& excess) { return excess.first; });
    return split.count;
  }
  return 0;
}

void Divide(Impacts impacts, int depth, std::vector<Impacts>& groups) {
  size_t count = 0;
  if (depth <= kDeepestSplit) count = SplitByLevel(impacts);
  if (depth <= kDeepestSplit && count == 0) count = SplitByMaterial(impacts);
  if (count == 0) return groups.push_back(std::move(impacts));
  const auto cut = impacts.begin() + static_cast<ptrdiff_t>(count);
  Divide({impacts.begin(), cut}, depth + 1, groups);
  Divide({cut, impacts.end()}, depth + 1, groups);
}

Surface SurfaceOf(const Impacts& impacts) {
  const std::vector<double> levels = Each(impacts, LevelOf);
  const double speed = Median(Each(impacts, SpeedOf));
  Surface surface{.normal = impacts.front()->normal,
                  .level = Median(levels),
                  .sigma = std::max(RobustSigma(levels), 0.001 * speed),
                  .vague = IsSeenInPerspective(impacts),
                  .rebound = ReboundOf(impacts)};
  for (int axis = 0; axis < 3; ++axis) {
    const auto [from, to] = std::ranges::minmax(Each(impacts, [&](const Impact& at) { return at.position[axis]; }));
    surface.from[axis] = from;
    surface.to[axis] = to;
  }
  surface.margin = 0.02 * speed + 2 * Length(surface.to - surface.from) / static_cast<double>(impacts.size());
  const std::vector<Impacts> groups = GroupByLook(impacts);
  for (const Impacts& group : std::span(groups).subspan(1)) {
    surface.facts.push_back({*group.front()->look, ReboundOf(group)});
  }
  return surface;
}

}  // namespace

std::optional<double> Impact::Restitution() const {
  const double into = -normal.Of(velocity_in);
  if (!(into > 0.05 * Length(velocity_in))) return std::nullopt;
  return std::clamp(normal.Of(velocity_out) / into, -1.0, 1.2);
}

double Surface::DistanceTo(const Vec3& point) const {
  Vec3 outside;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis != normal.axis) outside[axis] = point[axis] - std::clamp(point[axis], from[axis], to[axis]);
  }
  return Length(outside);
}

const LookFact* Surface::FactFor(const BallLook& look) const {
  const auto distance = [&](const LookFact& fact) { return LookDistance(look, fact.look); };
  const auto nearest = std::ranges::min_element(facts, {}, distance);
  return nearest != facts.end() && distance(*nearest) < 1 ? &*nearest : nullptr;
}

std::vector<Surface> FindSurfaces(std::span<const Impact> impacts, Facing up) {
  std::vector<Surface> surfaces;
  for (int way = 0; way < 6; ++way) {
    const Facing normal{way / 2, way % 2 == 0 ? 1 : -1};
    Impacts facing;
    for (const Impact& impact : impacts) {
      if (impact.normal == normal) facing.push_back(&impact);
    }
    if (facing.empty()) continue;
    std::vector<Impacts> groups;
    Divide(facing, 0, groups);
    for (const Impacts& group : groups) {
      if (group.size() * 16 < facing.size() && group.size() * 16 < 100 + facing.size() / 2) continue;
      const Surface surface = SurfaceOf(group);
      // Rackets also turn balls back, but never at the very same place each time.
      const bool is_wall = group.size() >= 3 && surface.sigma < 0.01 * Median(Each(group, SpeedOf));
      if (normal == up || is_wall) surfaces.push_back(surface);
    }
  }
  return surfaces;
}

}  // namespace fovea
