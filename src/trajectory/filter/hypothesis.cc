#include "src/trajectory/filter/hypothesis.h"

#include <algorithm>

namespace fovea::trajectory {
namespace {

// How often each happens in a second.
constexpr double kUnforeseenBounceRate = 0.5;
constexpr double kStrokeRate = 0.1;
constexpr double kNudgeRate = 0.15;
constexpr double kRollRate = 0.01;

Vec3 Evenly(double sigma) { return {sigma, sigma, sigma}; }

void StartRolling(Hypothesis& account, const FlightPriors& priors) {
  account.rolling = true;
  account.filter.RenewGravity({}, Evenly(0.03 * Length(priors.gravity)));
}

// The parent just after a sudden change at `seconds`.
Hypothesis Changed(const Hypothesis& parent, double seconds, double chance, const FlightPriors& priors) {
  Hypothesis account = parent;
  account.before = parent.filter.flight();
  account.samples_before = std::exchange(account.samples, 0);
  account.score += std::log(std::min(chance, 1.0));
  account.bounced = false;
  account.filter.PredictTo(seconds);
  account.filter.RenewSpin(priors);
  if (std::exchange(account.rolling, false)) account.filter.RenewGravity(priors.gravity, priors.gravity_sigma);
  account.start = account.filter.flight();
  return account;
}

void Bounce(Hypothesis& account, Facing normal, const Rebound& rebound, double span) {
  const Vec3 velocity = account.filter.flight().velocity;
  const double into = std::abs(velocity[normal.axis]);
  Vec3 sigma = Evenly(0.12 * Length(velocity));
  sigma[normal.axis] = (rebound.bounces > 0 ? 0.12 : 0.2) * into + 0.03 * Length(velocity);
  account.filter.Strike(Bounced(velocity, normal, rebound), sigma, span);
  account.bounced = true;
}

// Looks a little past `seconds`, since a surface's level is never exact.
std::optional<Contact> ContactBefore(const Flight& from, double seconds, const SceneKnowledge& scene,
                                     const BallTraits& ball) {
  const double span = seconds - from.seconds + std::min(seconds - from.seconds, 0.02);
  const int steps = static_cast<int>(std::ceil(span / kLongestStep));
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

void Begin(const Sighting& sighting, const Vec3& noise, const SceneKnowledge& scene, double score,
           std::vector<Hypothesis>& accounts) {
  Hypothesis account{.filter = {scene.axes(), sighting.seconds, sighting.position, noise, scene.priors()},
                     .score = score,
                     .born_seconds = sighting.seconds};
  account.start = account.filter.flight();
  accounts.push_back(account);
  StartRolling(account, scene.priors());
  account.score -= 5;
  accounts.push_back(account);
}

void Continue(const Hypothesis& parent, const Sighting& sighting, const Vec3& noise, const SceneKnowledge& scene,
              const BallTraits& ball, bool changes, std::vector<Hypothesis>& accounts) {
  const Flight& flight = parent.filter.flight();
  const double span = sighting.seconds - flight.seconds;
  if (span <= 0 || span > kLongestGap) return;
  const auto take = [&](Hypothesis account) {
    account.filter.PredictTo(sighting.seconds);
    account.score += account.filter.Update(sighting.position, noise);
    account.took_sample = true;
    ++account.samples;
    if (std::isfinite(account.score)) accounts.push_back(account);
  };
  take(parent);
  if (!changes || parent.samples < 2) return;

  const FlightPriors& priors = scene.priors();
  const double midway = flight.seconds + span / 2;
  const Vec3 velocity = flight.At(midway).velocity;
  const double speed = Length(velocity);
  const std::optional<Contact> contact =
      parent.rolling ? std::nullopt : ContactBefore(flight, sighting.seconds, scene, ball);
  if (contact) {
    const double doubt = 3.5 * contact->sigma / (std::abs(contact->normal.Of(velocity)) + 1e-9);  // In seconds.
    const double seconds = doubt < span ? flight.seconds + std::min(contact->seconds, span) : midway;
    Hypothesis account =
        Changed(parent, seconds, std::max(span / (span + doubt), kUnforeseenBounceRate * span), priors);
    Bounce(account, contact->normal, contact->rebound, std::min(span, doubt + 0.02));
    take(account);
  } else if (!parent.rolling && priors.up.Of(velocity) < 0) {
    Hypothesis account = Changed(parent, midway, kUnforeseenBounceRate * span, priors);
    Bounce(account, priors.up, scene.FloorRebound(account.start.position, ball), span);
    take(account);
  }

  // Seen in perspective, a bounce may only bend the path upwards.
  Hypothesis nudged = Changed(parent, midway, kNudgeRate * span, priors);
  Vec3 lifted = velocity * 0.85;
  Vec3 sigma = Evenly(0.2 * speed);
  sigma[priors.up.axis] = 0.2 * (speed + priors.speed);
  lifted[priors.up.axis] += priors.up.sign * 1.5 * sigma[priors.up.axis];
  nudged.filter.Strike(lifted, sigma, span);
  nudged.bounced = true;
  take(nudged);

  Hypothesis struck = Changed(parent, midway, kStrokeRate * span, priors);
  struck.filter.Strike({}, Evenly(speed + priors.speed / 2), span);
  struck.filter.RenewGravity(priors.gravity, priors.gravity_sigma);
  take(struck);

  if (parent.rolling) return;
  Hypothesis rolled = Changed(parent, midway, kRollRate * span, priors);
  Vec3 level = velocity;
  level[priors.up.axis] = 0;
  rolled.filter.Strike(level, Evenly(0.2 * speed), span);
  StartRolling(rolled, priors);
  take(rolled);
}

std::optional<Impact> MeasureImpact(const Hypothesis& account, Facing up, const BallTraits& ball) {
  if (!account.before || account.samples_before < 4 || account.rolling) return std::nullopt;
  const Flight& now = account.filter.flight();
  const double slack = account.start.seconds - account.before->seconds + 0.04;
  double seconds = account.start.seconds;
  for (int round = 0; round < 3; ++round) {  // Newton's steps to where the two flights are nearest.
    const Flight in = account.before->At(seconds);
    const Flight out = now.At(seconds);
    const Vec3 change = out.velocity - in.velocity;
    seconds -= Dot(out.position - in.position, change) / Dot(change, change);
    if (!(std::abs(seconds - account.start.seconds) <= slack)) return std::nullopt;
  }
  const Flight in = account.before->At(seconds);
  const Flight out = now.At(seconds);
  Impact impact{seconds,      up,       Between(in.position, out.position, 0.5), ball.radius, in.velocity,
                out.velocity, ball.look};

  const Vec3 change = out.velocity - in.velocity;
  const double speed = Length(in.velocity);
  const double falling = Length(in.gravity) * 0.1;  // Less than this could be gravity, misjudged.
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
