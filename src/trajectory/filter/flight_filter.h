#pragma once

#include <array>

#include "src/trajectory/filter/flight.h"

namespace fovea::trajectory {

// An extended Kalman filter over a Flight: position, velocity, gravity, fade and turn.
class FlightFilter {
 public:
  FlightFilter(int axes, double seconds, const Vec3& position, const Vec3& noise, const FlightPriors& priors);

  // `seconds` is no earlier than the filter's time, and at most a few seconds later.
  void PredictTo(double seconds);
  // Returns the log likelihood of the measurement.
  double Update(const Vec3& measured, const Vec3& noise);

  // Models a bounce or a hit: the velocity becomes `velocity` with an uncertainty of `sigma`, at an unknown time within
  // an interval of `span_seconds` around now.
  void ApplyImpulse(const Vec3& velocity, const Vec3& sigma, double span_seconds);
  // These reset a part of the state to its prior.
  void ResetSpin(const FlightPriors& priors);
  void ResetGravity(const Vec3& gravity, const Vec3& sigma);

  const Flight& flight() const { return flight_; }
  Vec3 velocity_variance() const { return Variances(kVelocity); }
  Vec3 gravity_variance() const { return Variances(kGravity); }
  double fade_variance() const { return covariance_[fade_index()][fade_index()]; }
  double turn_variance() const;  // The mean over its axes.
  // The variance of the predicted position `seconds` ahead, summed over the axes.
  double VarianceAhead(double seconds) const;

 private:
  enum Part { kPosition, kVelocity, kGravity };
  static constexpr int kMaxStates = 13;
  using Row = std::array<double, kMaxStates + 1>;  // Padded to an even length, for vectorisation.

  int Index(Part part, int axis) const { return part * axes_ + axis; }
  int fade_index() const { return 3 * axes_; }
  // In a 2-D picture the ball can only spin about z.
  int first_turn() const { return axes_ == 3 ? 0 : 2; }
  int TurnIndex(int axis) const { return fade_index() + 1 + axis - first_turn(); }
  int states() const { return TurnIndex(3); }
  Vec3 Variances(Part part) const;
  void ResetVariance(int index, double sigma);
  void Step(double step);
  void ApplyJacobian(double step);

  int axes_;
  Flight flight_;
  std::array<Row, kMaxStates> covariance_ = {};
};

}  // namespace fovea::trajectory
