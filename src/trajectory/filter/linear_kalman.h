#pragma once

#include <array>

#include "fovea/trajectory/geometry.h"

namespace fovea {

// A plain Kalman filter over position, velocity and acceleration, stepped by real time. The axes are independent and
// have the same noise, so one covariance serves them all. A small value: copy it to try a step.
class LinearKalman {
 public:
  using Matrix = std::array<std::array<double, 3>, 3>;

  // In the unit of the positions, and seconds.
  struct Noise {
    double measurement = 1;            // The sigma of a measured position.
    double first_speed = 1000;         // The sigma of the velocity at the start.
    double first_acceleration = 1000;  // And that of the acceleration.
    double velocity_drift = 0;         // The sigma by which the velocity wanders in one second.
    double acceleration_drift = 1000;  // And that of the acceleration. With both of its sigmas 0, it stays 0.
  };

  LinearKalman(const Vec3& position, const Noise& noise);

  // Steps ahead by `seconds`, which is not negative.
  void Predict(double seconds);
  // One step of any linear model, for each axis: state = transition * state + offset.
  void Predict(const Matrix& transition, const std::array<Vec3, 3>& offset, const Matrix& process_noise);
  void Update(const Vec3& measured);
  // Allows for a sudden change of velocity with this sigma, as at a bounce.
  void Jolt(double speed) { covariance_[1][1] += speed * speed; }

  Vec3 position() const { return state_[0]; }
  Vec3 velocity() const { return state_[1]; }
  Vec3 acceleration() const { return state_[2]; }
  // Of the next measurement about position(), along each axis.
  double sigma() const { return std::sqrt(covariance_[0][0] + noise_.measurement * noise_.measurement); }
  // For gating: how many sigmas away a measurement lies.
  double Sigmas(const Vec3& measured) const { return Length(measured - position()) / sigma(); }

 private:
  Noise noise_;
  std::array<Vec3, 3> state_;
  Matrix covariance_ = {};
};

}  // namespace fovea
