#include "src/trajectory/scene/gravity_watch.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/trajectory/statistics.h"

namespace fovea::trajectory {
namespace {

constexpr size_t kTrailSamples = 5;
constexpr size_t kRememberedBends = 64;
constexpr double kShortestTrailStep = 0.048;  // Seconds. Over less, noise hides the fall.
constexpr double kLongestTrailStep = 0.25;

Vec3 VelocityBetween(const Sighting& from, const Sighting& to) {
  return (to.position - from.position) * (1 / (to.seconds - from.seconds));
}

}  // namespace

std::optional<Facing> UpAgainst(const Vec3& pull, double speed) {
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(pull[axis]) > std::max(0.9 * Length(pull), 0.2 * speed)) return Facing{axis, pull[axis] > 0 ? -1 : 1};
  }
  return std::nullopt;
}

FlightPriors BuiltInPriorsFacing(Space space, Facing up) {
  FlightPriors priors = FlightPriors::BuiltIn(space);
  const double gravity = Length(priors.gravity);
  std::swap(priors.gravity_sigma[up.axis], priors.gravity_sigma[priors.up.axis]);
  priors.up = up;
  priors.gravity = {};
  priors.gravity[up.axis] = -up.sign * gravity;
  return priors;
}

// By medians, since a glancing bounce is a brief and strong pull the other way.
std::optional<Facing> GravityWatch::LikelyUp() const {
  std::vector<double> values(bends_.size());
  const auto median = [&](auto measure) {
    std::ranges::transform(bends_, values.begin(), measure);
    return Median(values);
  };
  Vec3 pull;
  for (int axis = 0; axis < AxesOf(space_); ++axis)
    pull[axis] = median([&](const Bend& bend) { return bend.pull[axis]; });
  constexpr double kWeakestFall = 5;  // Metres a second squared.
  if (space_ == Space::kMetres && Length(pull) < kWeakestFall) return std::nullopt;
  return UpAgainst(pull, median([](const Bend& bend) { return Length(bend.velocity); }));
}

// A sign test, which holds at any level of noise.
bool GravityWatch::IsBeyondChance(Facing up) const {
  double count = 0, lead = 0;
  for (const auto& [pull, velocity] : bends_) {
    if (up.Of(velocity) > 0.7 * Length(velocity)) continue;  // Drag and rolling would slow it as well.
    ++count;
    lead += up.Of(pull) < 0 ? 1 : -1;
  }
  // In a picture, perspective and the camera's motion can mimic a fall for a while.
  const double sigmas = space_ == Space::kMetres ? 3 : 4.2;
  return lead > sigmas * std::sqrt(count);
}

bool GravityWatch::Take(const BallSample& sample, Trail& trail) {
  Sighting sighting{sample.seconds, sample.position};
  if (space_ == Space::kPixels) sighting.position.z = 0;
  if (!IsUsable(sighting.position) || !IsUsableTime(sighting.seconds)) return false;
  const double step = trail.empty() ? INFINITY : sighting.seconds - trail.back().seconds;
  if (step >= 0 && step < kShortestTrailStep) return false;
  if (step < 0 || step > kLongestTrailStep) trail.clear();
  if (trail.size() == kTrailSamples) trail.erase(trail.begin());
  trail.push_back(sighting);
  if (trail.size() < 3) return false;

  const Sighting &first = trail.end()[-3], &middle = trail.end()[-2];
  const Vec3 before = VelocityBetween(first, middle), after = VelocityBetween(middle, sighting);
  if (Dot(before, after) <= 0.95 * Length(before) * Length(after)) return false;  // A bounce, a stroke or a rest.
  if (bends_.size() == kRememberedBends) bends_.pop_front();
  bends_.push_back({(after - before) * (2 / (sighting.seconds - first.seconds)), VelocityBetween(first, sighting)});
  const std::optional<Facing> up = LikelyUp();
  if (!up || *up == up_ || !IsBeyondChance(*up)) return false;
  up_ = *up;
  return true;
}

}  // namespace fovea::trajectory
