#include "src/trajectory/scene/gravity_estimator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/trajectory/statistics.h"

namespace fovea::trajectory {
namespace {

constexpr size_t kHistorySamples = 5;
constexpr size_t kMaxMotionSamples = 64;
constexpr double kMinHistoryStep = 0.048;  // Seconds. Over less, noise hides the fall.
constexpr double kMaxHistoryStep = 0.25;

Vec3 VelocityBetween(const Measurement& from, const Measurement& to) {
  return (to.position - from.position) * (1 / (to.seconds - from.seconds));
}

}  // namespace

std::optional<Facing> UpAgainst(const Vec3& acceleration, double speed) {
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(acceleration[axis]) > std::max(0.9 * Length(acceleration), 0.2 * speed))
      return Facing{axis, acceleration[axis] > 0 ? -1 : 1};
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

// Uses medians, since a glancing bounce is a brief, strong acceleration the other way.
std::optional<Facing> GravityEstimator::LikelyUp() const {
  std::vector<double> values(motions_.size());
  const auto median = [&](auto measure) {
    std::ranges::transform(motions_, values.begin(), measure);
    return Median(values);
  };
  Vec3 acceleration;
  for (int axis = 0; axis < AxesOf(space_); ++axis)
    acceleration[axis] = median([&](const MotionSample& motion) { return motion.acceleration[axis]; });
  constexpr double kMinGravity = 5;  // Metres a second squared.
  if (space_ == Space::kMetres && Length(acceleration) < kMinGravity) return std::nullopt;
  return UpAgainst(acceleration, median([](const MotionSample& motion) { return Length(motion.velocity); }));
}

// A sign test, which holds at any level of noise.
bool GravityEstimator::IsSignificant(Facing up) const {
  double count = 0, votes = 0;
  for (const auto& [acceleration, velocity] : motions_) {
    if (up.Of(velocity) > 0.7 * Length(velocity)) continue;  // Drag and rolling would slow a rising ball as well.
    ++count;
    votes += up.Of(acceleration) < 0 ? 1 : -1;
  }
  // In a picture, perspective and the camera's motion can mimic a fall for a while.
  const double sigmas = space_ == Space::kMetres ? 3 : 4.2;
  return votes > sigmas * std::sqrt(count);
}

bool GravityEstimator::Update(const BallSample& sample, History& history) {
  Measurement measurement{sample.seconds, sample.position};
  if (space_ == Space::kPixels) measurement.position.z = 0;
  if (!IsUsable(measurement.position) || !IsUsableTime(measurement.seconds)) return false;
  const double step = history.empty() ? INFINITY : measurement.seconds - history.back().seconds;
  if (step >= 0 && step < kMinHistoryStep) return false;
  if (step < 0 || step > kMaxHistoryStep) history.clear();
  if (history.size() == kHistorySamples) history.erase(history.begin());
  history.push_back(measurement);
  if (history.size() < 3) return false;

  const Measurement &first = history.end()[-3], &middle = history.end()[-2];
  const Vec3 before = VelocityBetween(first, middle), after = VelocityBetween(middle, measurement);
  if (Dot(before, after) <= 0.95 * Length(before) * Length(after)) return false;  // A bounce, a hit or a rest.
  if (motions_.size() == kMaxMotionSamples) motions_.pop_front();
  motions_.push_back(
      {(after - before) * (2 / (measurement.seconds - first.seconds)), VelocityBetween(first, measurement)});
  const std::optional<Facing> up = LikelyUp();
  if (!up || *up == up_ || !IsSignificant(*up)) return false;
  up_ = *up;
  return true;
}

}  // namespace fovea::trajectory
