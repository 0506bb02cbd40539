// The state and the motion model of a ball between two bounces.
#pragma once

#include "src/trajectory/model.h"

namespace fovea::trajectory {

struct Flight {
  double seconds = 0;
  Vec3 position;
  Vec3 velocity;
  Vec3 gravity;     // The constant part of the acceleration; 0 for a ball that rolls.
  Vec3 turn;        // The rotation of the velocity by spin, in radians a second.
  double fade = 0;  // Linear damping, per second.
  double drag = 0;  // Quadratic damping, per unit of length.

  // The total damping: the fraction of its velocity that the ball loses per second.
  double damping() const;
  Vec3 magnus_acceleration() const;  // The acceleration from spin.
  Vec3 acceleration() const { return gravity + magnus_acceleration() - velocity * damping(); }

  // One midpoint step of at most kMaxStepSeconds, forwards or backwards.
  Flight Stepped(double step) const;
  // Integrates to `time`, in as many steps as it takes.
  Flight At(double time) const;
};

inline constexpr double kMaxStepSeconds = 0.05;

Vec3 Bounced(Vec3 velocity, Facing normal, const Rebound& rebound);

}  // namespace fovea::trajectory
