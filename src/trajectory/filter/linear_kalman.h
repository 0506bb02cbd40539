#pragma once

#include <array>

#include "fovea/trajectory/geometry.h"

namespace fovea {

// A constant-acceleration Kalman filter with a variable time step. The axes are independent and have the same noise, so
// they share one covariance. It is small: copy it to try a step.
class LinearKalman {
 public:
  using Matrix = std::array<std::array<double, 3>, 3>;

  // Standard deviations, in the unit of the positions and in seconds.
  struct Noise {
    double measurement = 1;              // Of a measured position.
    double initial_velocity = 1000;      // Of the initial velocity.
    double initial_acceleration = 1000;  // Of the initial acceleration.
    double velocity_process = 0;         // Process noise: what the velocity gains in one second.
    double acceleration_process = 1000;  // The same for the acceleration, which stays 0 if both its values are 0.
  };

  LinearKalman(const Vec3& position, const Noise& noise);

  // Steps ahead by `seconds`, which is not negative.
  void Predict(double seconds);
  // One step of any linear model, for each axis: state = transition * state + offset.
  void Predict(const Matrix& transition, const std::array<Vec3, 3>& offset, const Matrix& process_noise);
  void Update(const Vec3& measured);
  // Allows for a sudden change of velocity with this sigma, as at a bounce.
  void AddVelocityNoise(double speed) { covariance_[1][1] += speed * speed; }

  Vec3 position() const { return state_[0]; }
  Vec3 velocity() const { return state_[1]; }
  Vec3 acceleration() const { return state_[2]; }
  // The standard deviation of the innovation, along each axis.
  double sigma() const { return std::sqrt(covariance_[0][0] + noise_.measurement * noise_.measurement); }
  // For gating: the innovation in standard deviations.
  double MahalanobisDistance(const Vec3& measured) const { return Length(measured - position()) / sigma(); }

 private:
  Noise noise_;
  std::array<Vec3, 3> state_;
  Matrix covariance_ = {};
};

}  // namespace fovea
