#pragma once

#include <optional>
#include <vector>

#include "src/trajectory/filter/flight_track.h"

namespace fovea::trajectory {

// A track's forecast by the physical model alone. Times count from the track's latest sample.
class FlightPath {
 public:
  struct Landing {
    double seconds = 0;
    Vec3 position;
    double seconds_sigma = 0;
    Vec3 change;  // The change of velocity.
    Rebound rebound;
    Facing normal;
  };

  // Simulates `seconds` ahead, and on to the first bounce if that comes within kMaxBounceSeconds. `alignment`
  // replaces the track's own.
  FlightPath(const FlightTrack& track, const SceneModel& scene, double seconds, const Alignment& alignment = {});

  const Alignment& alignment() const { return alignment_; }
  const Flight& now() const { return bounced_.front(); }
  const std::optional<Landing>& landing() const { return landing_; }

  Flight At(double seconds) const { return Lookup(bounced_, seconds); }
  // The position if there were no surfaces.
  Vec3 UnbouncedAt(double seconds) const;
  // The standard deviation of each axis of At().position.
  double SigmaAt(double seconds) const;

  static constexpr double kMaxBounceSeconds = 2.5;

 private:
  // Where no surface is known: adds the bounce's effect at each step, weighted by its probability.
  void ExpectBounce(const BounceTiming& timing, double flown, Facing up);
  static Flight Lookup(const std::vector<Flight>& steps, double seconds);

  const FlightFilter& filter_;
  int axes_;
  Alignment alignment_;
  std::vector<Flight> bounced_;
  std::vector<Flight> unbounced_;  // From the landing on.
  std::optional<Landing> landing_;
};

}  // namespace fovea::trajectory
