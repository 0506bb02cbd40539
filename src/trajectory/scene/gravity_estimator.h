#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "src/trajectory/filter/flight_track.h"

namespace fovea::trajectory {

// The up direction, if `acceleration` is along one axis and strong enough to bend the path of a ball at `speed`.
std::optional<Facing> UpAgainst(const Vec3& acceleration, double speed);

// The built-in priors, for axes in which `up` is up.
FlightPriors BuiltInPriorsFacing(Space space, Facing up);

// Estimates which way is up from how a stream's balls fall. It reads the raw samples, since a filter with the wrong
// direction of gravity explains a fall as a series of hits.
class GravityEstimator {
 public:
  using History = std::vector<Measurement>;  // A few of one track's latest samples.

  explicit GravityEstimator(Space space) : space_(space), up_(UpIn(space)) {}

  // Returns whether up() has changed, which it does only on statistically significant evidence.
  bool Update(const BallSample& sample, History& history);

  Facing up() const { return up_; }

 private:
  struct MotionSample {
    Vec3 acceleration;
    Vec3 velocity;
  };

  std::optional<Facing> LikelyUp() const;
  bool IsSignificant(Facing up) const;

  Space space_;
  Facing up_;
  std::deque<MotionSample> motions_;  // The latest, of all tracks.
};

}  // namespace fovea::trajectory
