#include "src/trajectory/gravity_watch.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace fovea::trajectory {
namespace {

constexpr size_t kTrailSamples = 7;
constexpr double kShortestTrailStep = 0.032;  // Seconds. Over less, noise hides the fall.
constexpr double kLongestTrailStep = 0.25;

Vec3 VelocityBetween(const Sighting& from, const Sighting& to) {
  return (to.position - from.position) * (1 / (to.seconds - from.seconds));
}

Vec3 PullThrough(const Sighting& first, const Sighting& middle, const Sighting& last) {
  return (VelocityBetween(middle, last) - VelocityBetween(first, middle)) * (2 / (last.seconds - first.seconds));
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

std::optional<Facing> GravityWatch::VoteOf(const Trail& trail) const {
  const Vec3 early = PullThrough(trail[0], trail[2], trail[4]), late = PullThrough(trail[2], trail[4], trail[6]);
  const Vec3 pull = Between(early, late, 0.5), velocity = VelocityBetween(trail[2], trail[4]);
  const bool steady = Length(late - early) < 0.5 * Length(pull);  // Unlike noise, a bounce or a stroke.
  const bool only_slows = Dot(pull, velocity) < -0.7 * Length(pull) * Length(velocity);  // As drag and rolling do.
  constexpr double kWeakestFall = 5;                                                     // Metres a second squared.
  if (!steady || only_slows || (space_ == Space::kMetres && Length(pull) < kWeakestFall)) return std::nullopt;
  return UpAgainst(pull, Length(velocity));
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
  const std::optional<Facing> vote = trail.size() == kTrailSamples ? VoteOf(trail) : std::nullopt;
  if (!vote) return false;

  constexpr double kFading = 0.98;
  constexpr double kLeastShare = 0.8;
  // In a picture, perspective and the camera's motion can mimic a fall for a while.
  const double least_votes = space_ == Space::kMetres ? 3.5 : 8;
  for (double& votes : votes_) votes *= kFading;
  const double votes = ++votes_[2 * vote->axis + (vote->sign > 0 ? 1 : 0)];
  const bool sure = votes >= least_votes && votes >= kLeastShare * std::reduce(votes_.begin(), votes_.end());
  return sure && std::exchange(up_, *vote) != *vote;
}

}  // namespace fovea::trajectory
