#include "src/trajectory/correction/features.h"

#include <algorithm>

namespace fovea::trajectory {
namespace {

// Over the last `seconds`, or as far back as the samples go.
Vec3 MeanVelocity(const std::deque<Measurement>& recent, const Flight& now, double seconds) {
  const double since = recent.back().seconds - seconds;
  const Measurement& from =
      *std::ranges::lower_bound(recent.begin(), recent.end() - 2, since, {}, &Measurement::seconds);
  return (now.position - from.position) * (1 / std::max(recent.back().seconds - from.seconds, 1e-4));
}

}  // namespace

HeadBasis BasisAhead(const FlightPath& path, double seconds) {
  const Vec3 base = path.At(seconds).position;
  return {base, path.UnbouncedAt(seconds) - base};
}

HeadBasis BasisOf(const FlightPath& path, int head) {
  if (head < kHorizons) return BasisAhead(path, kHorizonSeconds[head] * path.alignment().time);
  constexpr double kTypicalWait = 0.3;
  const double seconds = path.landing() ? path.landing()->seconds : kTypicalWait * path.alignment().time;
  if (head == kLandingTimeHead) return {{seconds}, {-seconds}};
  const Vec3 base = path.At(seconds).position;
  Vec3 alternative = path.now().position - base;
  if (path.landing())
    alternative[path.landing()->normal.axis] = 0;  // An earlier or later bounce is on the same surface.
  return {base, alternative};
}

double HeadingOf(const FlightPath& path) { return std::atan2(path.now().velocity.y, path.now().velocity.x); }

Features FeaturesOf(const FlightTrack& track, const SceneModel& scene, const FlightPath& path, const Vec3& centre) {
  const Flight& now = path.now();
  const Hypothesis& hypothesis = track.best();
  const double seconds = hypothesis.filter.flight().seconds;
  const double flown = (seconds - hypothesis.start.seconds) / path.alignment().time;
  const double tracked = (seconds - track.first().seconds) / path.alignment().time;
  const Facing up = scene.priors().up;
  const std::optional<FlightPath::Landing>& landing = path.landing();
  const std::optional<Impact>& last = track.ball().last_bounce;
  // Everything is in the coordinates and units of training.
  const Alignment& alignment = path.alignment();
  const double time = alignment.time;
  const double per_length = 1 / alignment.size;
  const double per_speed = per_length * time;
  const auto lead = [&](double span) { return MeanVelocity(track.recent(), now, span * time) - now.velocity; };
  const std::optional<double> level = scene.recent_level();
  const std::array<Vec3, kVectors> vectors = {
      alignment.ToTraining(now.position) - centre,
      alignment.ToTraining(tracked < 2 ? track.first().position : hypothesis.start.position) - centre,
      now.velocity * per_speed,
      now.acceleration() * (per_speed * time),
      now.magnus_acceleration() * (per_speed * time),
      (track.recent().back().position - now.position) * per_length,
      lead(0.07) * per_speed,
      lead(0.14) * per_speed,
      lead(0.27) * per_speed,
      (now.position - hypothesis.start.position) * (per_length / std::max(flown, 1.0)),
      hypothesis.before ? hypothesis.before->velocity * per_speed : Vec3(),
      BasisAhead(path, 0.2 * time).alternative * per_length,
      BasisOf(path, kLandingPositionHead).alternative * per_length,
      (path.UnbouncedAt(0.2 * time) - now.position - now.velocity * (0.2 * time)) * per_length};
  const std::array<double, kScalars> scalars = {
      std::min(tracked, 2.0),
      std::min(flown, 1.5),
      track.bounces() > 0 ? 1.0 : 0.0,
      track.bounces() > 1 ? 1.0 : 0.0,
      1.0 / hypothesis.samples,
      now.damping() * time,
      Length(now.velocity) * per_speed,
      std::log(Length(hypothesis.filter.velocity_variance()) * per_speed * per_speed + 1e-12),
      landing ? std::min(landing->seconds / time, 1.0) : 1,
      landing ? landing->rebound.restitution / alignment.restitution : 0,
      last ? last->Restitution().value_or(0) - scene.FloorRebound(last->position, {.alignment = alignment}).restitution
           : 0,
      last && level ? (up.Of(last->position) - *level) * per_length : 0,
      level ? 1.0 : 0.0,
      level ? alignment.LevelToTraining(up, *level) - up.Of(centre) : 0};

  Features features = {};
  auto* next = features.begin();
  const auto add = [&](double value) { *next++ = static_cast<float>(std::clamp(value, -1e15, 1e15)); };
  for (const Vec3& vector : vectors) {
    for (int axis = 0; axis < scene.axes(); ++axis) add(vector[axis]);
  }
  for (const double scalar : scalars) add(scalar);
  return features;
}

}  // namespace fovea::trajectory
