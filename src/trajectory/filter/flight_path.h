#pragma once

#include <optional>
#include <vector>

#include "src/trajectory/filter/flight_track.h"

namespace fovea::trajectory {

// A track's future by physics alone. Times count from the track's latest sample.
class FlightPath {
 public:
  struct Landing {
    double seconds = 0;
    Vec3 position;
    double seconds_sigma = 0;
    Vec3 change;  // Of the velocity.
    Rebound rebound;
    Facing normal;
  };

  // Reaches `seconds` ahead, and as far as the first bounce if that comes within kLongestWait.
  FlightPath(const FlightTrack& track, const SceneKnowledge& scene, double seconds);

  const Flight& now() const { return bounced_.front(); }
  const std::optional<Landing>& landing() const { return landing_; }

  Flight At(double seconds) const { return Lookup(bounced_, seconds); }
  // As if there were no surfaces.
  Vec3 UnbouncedAt(double seconds) const;
  // Of each axis of At().position.
  double SigmaAt(double seconds) const;

  static constexpr double kLongestWait = 2.5;

 private:
  // Bends the path by the chance of a bounce at each step.
  void ExpectBounce(const BounceTiming& timing, double flown, Facing up);
  static Flight Lookup(const std::vector<Flight>& steps, double seconds);

  const FlightFilter& filter_;
  int axes_;
  std::vector<Flight> bounced_;
  std::vector<Flight> unbounced_;  // From the landing on.
  std::optional<Landing> landing_;
};

}  // namespace fovea::trajectory
