#pragma once

#include <deque>

#include "src/trajectory/filter/flight_track.h"

namespace fovea::trajectory {

// Holds a stream's forecasts against the samples that follow, and draws two lessons from that.
class ForecastAudit {
 public:
  struct Promise {
    Forecast given;
    Vec3 physical, corrected;  // The same where no correction was tried.
  };
  using Promises = std::deque<Promise>;  // Of one track.

  // Keeps a few forecasts of each horizon's length.
  static void Note(const Promise& promise, double now, Promises& promises);
  // Judges those that have come due with the latest of the samples.
  void Settle(const std::deque<Sighting>& recent, Promises& promises);

  // What ellipses must be scaled by to hold the truth 9 times in 10.
  double widening() const { return std::exp(log_widening_); }
  // From 1 down to 0 if the learned correction does worse here than the physics.
  double trust() const;

 private:
  double log_widening_ = 0;
  double settled_ = 0;
  double log_error_ratio_ = -0.2;  // Corrected over physical; training has shown a gain.
};

}  // namespace fovea::trajectory
