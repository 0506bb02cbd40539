#include "src/trajectory/filter/flight.h"

#include <algorithm>

namespace fovea::trajectory {

double Flight::damping() const { return std::min(drag * Length(velocity) + fade, 10.0); }

Vec3 Flight::magnus_acceleration() const {
  return {turn.y * velocity.z - turn.z * velocity.y, turn.z * velocity.x - turn.x * velocity.z,
          turn.x * velocity.y - turn.y * velocity.x};
}

Flight Flight::Stepped(double step) const {
  Flight next = *this;
  next.velocity = velocity + acceleration() * (step / 2);
  const Vec3 midway = next.acceleration();
  next.seconds += step;
  next.position = position + velocity * step + midway * (step * step / 2);
  next.velocity = velocity + midway * step;
  // Under perspective the fade is 2 * depth' / depth. It is updated only for a growing depth: a shrinking one has a
  // pole.
  next.fade = fade / (1 + std::max(fade, 0.0) * step / 2);
  return next;
}

Flight Flight::At(double time) const {
  constexpr double kMaxSteps = 200;
  const double span = std::clamp(time - seconds, -kMaxSteps * kMaxStepSeconds, kMaxSteps * kMaxStepSeconds);
  const int steps = static_cast<int>(std::ceil(std::abs(span) / kMaxStepSeconds));
  Flight flight = *this;
  for (int i = 0; i < steps; ++i) flight = flight.Stepped(span / steps);
  flight.seconds = time;
  return flight;
}

Vec3 Bounced(Vec3 velocity, Facing normal, const Rebound& rebound) {
  const double into = velocity[normal.axis];
  velocity = velocity * (1 - rebound.friction);
  velocity[normal.axis] = -rebound.restitution * into;
  return velocity;
}

}  // namespace fovea::trajectory
