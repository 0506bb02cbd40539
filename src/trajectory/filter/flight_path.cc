#include "src/trajectory/filter/flight_path.h"

#include <algorithm>

namespace fovea::trajectory {

FlightPath::FlightPath(const FlightTrack& track, const SceneModel& scene, double seconds, const Alignment& alignment)
    : filter_(track.best().filter), axes_(scene.axes()), alignment_(alignment) {
  constexpr int kMaxBounces = 32;
  const Facing up = scene.priors().up;
  BallTraits ball = track.ball();
  ball.alignment = alignment;
  Flight flight = track.flight();
  flight.seconds = 0;
  bounced_.reserve(64);
  bounced_.push_back(flight);
  Vec3 origin = flight.position;
  int bounces = 0;
  while (flight.seconds < (landing_ ? seconds : std::max(seconds, kMaxBounceSeconds))) {
    std::optional<Contact> contact;
    if (bounces < kMaxBounces) contact = scene.FindContact(flight, kMaxStepSeconds, origin, ball);
    if (contact && contact->normal == up && track.best().rolling) contact.reset();
    flight = flight.Stepped(contact ? contact->seconds : kMaxStepSeconds);
    if (contact) {
      const Vec3 velocity = Bounced(flight.velocity, contact->normal, contact->rebound);
      if (!landing_) {
        const double sigma = std::hypot(contact->sigma, SigmaAt(flight.seconds));
        const double late = sigma / (std::abs(contact->normal.Of(flight.velocity)) + 1e-9);
        landing_ = {flight.seconds,   flight.position, std::min(late, 1.0), velocity - flight.velocity,
                    contact->rebound, contact->normal};
        unbounced_.push_back(flight);
      }
      flight.velocity = velocity;
      flight.turn = {};
      origin = flight.position;
      // Seen in perspective, a ball may go on down the picture after a bounce. It must not hit the same floor again at
      // once.
      bounces = contact->normal.Of(velocity) < 0 ? kMaxBounces : bounces + 1;
      const double hop = contact->normal.Of(velocity);
      if (contact->normal == up && hop >= 0 && 2 * hop < -up.Of(flight.gravity) * kMaxStepSeconds) {  // It rolls on.
        flight.velocity[up.axis] = 0;
        flight.gravity = {};
      }
    }
    bounced_.push_back(flight);
  }
  const std::optional<double> flown = track.SecondsSinceHit();
  if (!landing_ && scene.timing() && flown) ExpectBounce(*scene.timing(), *flown, up);
  while (landing_ && unbounced_.back().seconds < seconds)
    unbounced_.push_back(unbounced_.back().Stepped(kMaxStepSeconds));
}

void FlightPath::ExpectBounce(const BounceTiming& timing, double flown, Facing up) {
  unbounced_ = bounced_;
  const double wait = std::min(timing.MedianWait(flown), kMaxBounceSeconds);
  const Flight landing = At(wait);
  Vec3 change = landing.velocity * -timing.friction;
  change[up.axis] = up.sign * timing.lift;
  landing_ = {wait, landing.position, timing.sigma, change, {.friction = timing.friction}, up};
  Vec3 shift;
  for (Flight& step : bounced_) {
    const Vec3 gained = change * timing.Chance(flown, step.seconds + kMaxStepSeconds / 2);
    step.position = step.position + shift;
    step.velocity = step.velocity + gained;
    shift = shift + gained * kMaxStepSeconds;
  }
}

Flight FlightPath::Lookup(const std::vector<Flight>& steps, double seconds) {
  const Flight& before = std::ranges::upper_bound(steps.begin() + 1, steps.end(), seconds, {}, &Flight::seconds)[-1];
  return before.Stepped(std::min(seconds - before.seconds, kMaxStepSeconds));
}

Vec3 FlightPath::UnbouncedAt(double seconds) const {
  return Lookup(landing_ && seconds > unbounced_.front().seconds ? unbounced_ : bounced_, seconds).position;
}

double FlightPath::SigmaAt(double seconds) const {
  double variance = filter_.VarianceAhead(seconds);
  if (landing_) {
    const double after = std::max(seconds - landing_->seconds + landing_->seconds_sigma, 0.0);
    // The uncertainty of the bounce's time and of its rebound.
    const double time_sigma = std::min(landing_->seconds_sigma, after) + 0.08 * after;
    variance += Dot(landing_->change, landing_->change) * time_sigma * time_sigma;
  }
  return std::sqrt(variance / axes_) + 1e-9;
}

}  // namespace fovea::trajectory
