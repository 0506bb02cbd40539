// A ball between two bounces.
#pragma once

#include "src/trajectory/model.h"

namespace fovea::trajectory {

struct Flight {
  double seconds = 0;
  Vec3 position;
  Vec3 velocity;
  Vec3 gravity;  // All of the steady pull; 0 for a ball that rolls.
  Vec3 turn;
  double fade = 0;
  double drag = 0;

  // The share of its velocity that the ball loses in a second.
  double slowing() const;
  Vec3 curve() const;  // The acceleration that spin gives.
  Vec3 acceleration() const { return gravity + curve() - velocity * slowing(); }

  // One step, of at most kLongestStep either way.
  Flight Stepped(double step) const;
  // In as many steps as it takes.
  Flight At(double time) const;
};

inline constexpr double kLongestStep = 0.05;

Vec3 Bounced(Vec3 velocity, Facing normal, const Rebound& rebound);

}  // namespace fovea::trajectory
