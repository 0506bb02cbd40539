#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "src/trajectory/filter/flight_track.h"

namespace fovea::trajectory {

// The way up, if `pull` is along one axis and strong enough to bend the path of a ball at `speed`.
std::optional<Facing> UpAgainst(const Vec3& pull, double speed);

// The built-in priors, for axes in which `up` is up.
FlightPriors BuiltInPriorsFacing(Space space, Facing up);

// Tells which way is up from how a stream's balls fall. It reads the raw samples, since a filter that has the wrong way
// up takes a fall for a run of strokes.
class GravityWatch {
 public:
  using Trail = std::vector<Sighting>;  // Of one track: a few of its latest samples.

  explicit GravityWatch(Space space) : space_(space), up_(UpIn(space)) {}

  // Whether up() has changed. It stays as it is until the latest falls leave no doubt.
  bool Take(const BallSample& sample, Trail& trail);

  Facing up() const { return up_; }

 private:
  struct Bend {
    Vec3 pull;
    Vec3 velocity;
  };

  std::optional<Facing> LikelyUp() const;
  bool IsBeyondChance(Facing up) const;

  Space space_;
  Facing up_;
  std::deque<Bend> bends_;  // The latest, of all tracks.
};

}  // namespace fovea::trajectory
