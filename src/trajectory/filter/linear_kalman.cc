#include "src/trajectory/filter/linear_kalman.h"

namespace fovea {

LinearKalman::LinearKalman(const Vec3& position, const Noise& noise) : noise_(noise), state_{position} {
  covariance_[0][0] = noise.measurement * noise.measurement;
  covariance_[1][1] = noise.initial_velocity * noise.initial_velocity;
  covariance_[2][2] = noise.initial_acceleration * noise.initial_acceleration;
}

void LinearKalman::Predict(double seconds) {
  const double t = seconds;
  const double t2 = t * t;
  const double t3 = t2 * t;
  const double v = noise_.velocity_process * noise_.velocity_process;
  const double a = noise_.acceleration_process * noise_.acceleration_process;
  // White noise in the acceleration and in the jerk, integrated over the step.
  Predict({{{1, t, t2 / 2}, {0, 1, t}, {0, 0, 1}}}, {},
          {{{v * t3 / 3 + a * t3 * t2 / 20, v * t2 / 2 + a * t2 * t2 / 8, a * t3 / 6},
            {v * t2 / 2 + a * t2 * t2 / 8, v * t + a * t3 / 3, a * t2 / 2},
            {a * t3 / 6, a * t2 / 2, a * t}}});
}

void LinearKalman::Predict(const Matrix& transition, const std::array<Vec3, 3>& offset, const Matrix& process_noise) {
  std::array<Vec3, 3> state = offset;
  Matrix half = {};
  for (int i = 0; i < 3; ++i) {
    for (int k = 0; k < 3; ++k) {
      state[i] = state[i] + state_[k] * transition[i][k];
      for (int j = 0; j < 3; ++j) half[i][j] += transition[i][k] * covariance_[k][j];
    }
  }
  state_ = state;
  covariance_ = process_noise;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      for (int k = 0; k < 3; ++k) covariance_[i][j] += half[i][k] * transition[j][k];
    }
  }
}

void LinearKalman::Update(const Vec3& measured) {
  const Vec3 innovation = measured - position();
  const double variance = sigma() * sigma();
  const std::array<double, 3> with_position = covariance_[0];
  for (int i = 0; i < 3; ++i) {
    state_[i] = state_[i] + innovation * (with_position[i] / variance);
    for (int j = 0; j < 3; ++j) covariance_[i][j] -= with_position[i] * with_position[j] / variance;
  }
}

}  // namespace fovea
