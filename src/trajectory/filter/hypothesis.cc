#include "src/trajectory/filter/hypothesis.h"

#include <algorithm>

namespace fovea::trajectory {
namespace {

// Prior rates of events, per second.
constexpr double kUnforeseenBounceRate = 0.5;
constexpr double kHitRate = 0.1;
constexpr double kGlancingBounceRate = 0.15;
constexpr double kRollRate = 0.01;

Vec3 Isotropic(double sigma) { return {sigma, sigma, sigma}; }

void StartRolling(Hypothesis& hypothesis, const FlightPriors& priors) {
  hypothesis.rolling = true;
  hypothesis.filter.ResetGravity({}, Isotropic(0.03 * Length(priors.gravity)));
}

// A child of `parent` whose flight ends at `seconds`, with the prior probability `chance`.
Hypothesis SplitFlight(const Hypothesis& parent, double seconds, double chance, const FlightPriors& priors) {
  Hypothesis hypothesis = parent;
  hypothesis.before = parent.filter.flight();
  hypothesis.samples_before = std::exchange(hypothesis.samples, 0);
  hypothesis.score += std::log(std::min(chance, 1.0));
  hypothesis.bounced = false;
  hypothesis.filter.PredictTo(seconds);
  hypothesis.filter.ResetSpin(priors);
  if (std::exchange(hypothesis.rolling, false)) hypothesis.filter.ResetGravity(priors.gravity, priors.gravity_sigma);
  hypothesis.start = hypothesis.filter.flight();
  return hypothesis;
}

void Bounce(Hypothesis& hypothesis, Facing normal, const Rebound& rebound, double span) {
  const Vec3 velocity = hypothesis.filter.flight().velocity;
  const double into = std::abs(velocity[normal.axis]);
  Vec3 sigma = Isotropic(0.12 * Length(velocity));
  sigma[normal.axis] = (rebound.bounces > 0 ? 0.12 : 0.2) * into + 0.03 * Length(velocity);
  hypothesis.filter.ApplyImpulse(Bounced(velocity, normal, rebound), sigma, span);
  hypothesis.bounced = true;
}

// Searches a little past `seconds`, since a surface's position is never exact.
std::optional<Contact> ContactBefore(const Flight& from, double seconds, const SceneModel& scene,
                                     const BallTraits& ball) {
  const double span = seconds - from.seconds + std::min(seconds - from.seconds, 0.02);
  const int steps = static_cast<int>(std::ceil(span / kMaxStepSeconds));
  Flight flight = from;
  for (int i = 0; i < steps; ++i, flight = flight.Stepped(span / steps)) {
    std::optional<Contact> contact = scene.FindContact(flight, span / steps, from.position, ball);
    if (!contact) continue;
    contact->seconds += i * span / steps;
    return contact;
  }
  return std::nullopt;
}

}  // namespace

void AddNewTrack(const Measurement& measurement, const Vec3& noise, const SceneModel& scene, double score,
                 std::vector<Hypothesis>& hypotheses) {
  Hypothesis hypothesis{.filter = {scene.axes(), measurement.seconds, measurement.position, noise, scene.priors()},
                        .score = score,
                        .birth_seconds = measurement.seconds};
  hypothesis.start = hypothesis.filter.flight();
  hypotheses.push_back(hypothesis);
  StartRolling(hypothesis, scene.priors());
  hypothesis.score -= 5;
  hypotheses.push_back(hypothesis);
}

void AddChildren(const Hypothesis& parent, const Measurement& measurement, const Vec3& noise, const SceneModel& scene,
                 const BallTraits& ball, bool changes, std::vector<Hypothesis>& hypotheses) {
  const Flight& flight = parent.filter.flight();
  const double span = measurement.seconds - flight.seconds;
  if (span <= 0 || span > kMaxGapSeconds) return;
  const auto take = [&](Hypothesis hypothesis) {
    hypothesis.filter.PredictTo(measurement.seconds);
    hypothesis.score += hypothesis.filter.Update(measurement.position, noise);
    hypothesis.accepted_sample = true;
    ++hypothesis.samples;
    if (std::isfinite(hypothesis.score)) hypotheses.push_back(hypothesis);
  };
  take(parent);
  if (!changes || parent.samples < 2) return;

  const FlightPriors& priors = scene.priors();
  const double midway = flight.seconds + span / 2;
  const Vec3 velocity = flight.At(midway).velocity;
  const double speed = Length(velocity);
  const std::optional<Contact> contact =
      parent.rolling ? std::nullopt : ContactBefore(flight, measurement.seconds, scene, ball);
  if (contact) {
    const double time_sigma = 3.5 * contact->sigma / (std::abs(contact->normal.Of(velocity)) + 1e-9);  // In seconds.
    const double seconds = time_sigma < span ? flight.seconds + std::min(contact->seconds, span) : midway;
    Hypothesis hypothesis =
        SplitFlight(parent, seconds, std::max(span / (span + time_sigma), kUnforeseenBounceRate * span), priors);
    Bounce(hypothesis, contact->normal, contact->rebound, std::min(span, time_sigma + 0.02));
    take(hypothesis);
  } else if (!parent.rolling && priors.up.Of(velocity) < 0) {
    Hypothesis hypothesis = SplitFlight(parent, midway, kUnforeseenBounceRate * span, priors);
    Bounce(hypothesis, priors.up, scene.FloorRebound(hypothesis.start.position, ball), span);
    take(hypothesis);
  }

  // Seen in perspective, a bounce may only bend the path upwards.
  Hypothesis glancing = SplitFlight(parent, midway, kGlancingBounceRate * span, priors);
  Vec3 lifted = velocity * 0.85;
  Vec3 sigma = Isotropic(0.2 * speed);
  sigma[priors.up.axis] = 0.2 * (speed + priors.speed);
  lifted[priors.up.axis] += priors.up.sign * 1.5 * sigma[priors.up.axis];
  glancing.filter.ApplyImpulse(lifted, sigma, span);
  glancing.bounced = true;
  take(glancing);

  Hypothesis hit = SplitFlight(parent, midway, kHitRate * span, priors);
  hit.filter.ApplyImpulse({}, Isotropic(speed + priors.speed / 2), span);
  hit.filter.ResetGravity(priors.gravity, priors.gravity_sigma);
  take(hit);

  if (parent.rolling) return;
  Hypothesis rolled = SplitFlight(parent, midway, kRollRate * span, priors);
  Vec3 level = velocity;
  level[priors.up.axis] = 0;
  rolled.filter.ApplyImpulse(level, Isotropic(0.2 * speed), span);
  StartRolling(rolled, priors);
  take(rolled);
}

std::optional<Impact> MeasureImpact(const Hypothesis& hypothesis, Facing up, const BallTraits& ball) {
  if (!hypothesis.before || hypothesis.samples_before < 4 || hypothesis.rolling) return std::nullopt;
  const Flight& now = hypothesis.filter.flight();
  const double slack = hypothesis.start.seconds - hypothesis.before->seconds + 0.04;
  double seconds = hypothesis.start.seconds;
  for (int round = 0; round < 3; ++round) {  // Newton's steps to where the two flights are nearest.
    const Flight in = hypothesis.before->At(seconds);
    const Flight out = now.At(seconds);
    const Vec3 change = out.velocity - in.velocity;
    seconds -= Dot(out.position - in.position, change) / Dot(change, change);
    if (!(std::abs(seconds - hypothesis.start.seconds) <= slack)) return std::nullopt;
  }
  const Flight in = hypothesis.before->At(seconds);
  const Flight out = now.At(seconds);
  Impact impact{seconds, up, Lerp(in.position, out.position, 0.5), ball.radius, in.velocity, out.velocity, ball.look};

  const Vec3 change = out.velocity - in.velocity;
  const double speed = Length(in.velocity);
  const double falling = Length(in.gravity) * 0.1;  // A smaller change could be an error in gravity.
  if (Length(change) < std::max(0.15 * speed, falling)) return std::nullopt;
  for (int axis = 0; axis < 3; ++axis) {
    const bool turned_back = in.velocity[axis] * out.velocity[axis] < 0;
    if (axis == up.axis || !turned_back || std::abs(change[axis]) < 0.7 * Length(change)) continue;
    impact.normal = {axis, change[axis] > 0 ? 1 : -1};
    return Length(out.velocity) < 1.1 * speed ? std::optional(impact) : std::nullopt;
  }
  return up.Of(change) > 0.5 * Length(change) ? std::optional(impact) : std::nullopt;
}

}  // namespace fovea::trajectory
