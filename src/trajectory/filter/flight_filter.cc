#include "src/trajectory/filter/flight_filter.h"

#include <algorithm>
#include <numbers>

namespace fovea::trajectory {
namespace {

// Process noise: the standard deviation that each state gains in a second. None has a unit of length, so they hold at
// any scale.
constexpr double kVelocityProcessNoise = 0.03;  // A fraction of the speed.
constexpr double kGravityProcessNoise = 0.05;   // A fraction of gravity.
constexpr double kFadeProcessNoise = 0.2;
constexpr double kTurnProcessNoise = 0.2;
constexpr double kMaxRate = 4;  // Bounds fade and turn. More comes only from bad samples.

}  // namespace

FlightFilter::FlightFilter(int axes, double seconds, const Vec3& position, const Vec3& noise,
                           const FlightPriors& priors)
    : axes_(axes), flight_{.seconds = seconds, .position = position, .drag = priors.drag} {
  for (int axis = 0; axis < axes_; ++axis) {
    ResetVariance(Index(kPosition, axis), noise[axis]);
    ResetVariance(Index(kVelocity, axis), 3 * priors.speed);
  }
  ResetGravity(priors.gravity, priors.gravity_sigma);
  ResetVariance(fade_index(), priors.fade_sigma);
  ResetSpin(priors);
}

void FlightFilter::ResetVariance(int index, double sigma) {
  for (int i = 0; i < states(); ++i) covariance_[i][index] = covariance_[index][i] = 0;
  covariance_[index][index] = sigma * sigma;
}

void FlightFilter::ResetSpin(const FlightPriors& priors) {
  flight_.turn = {};
  for (int axis = first_turn(); axis < 3; ++axis) ResetVariance(TurnIndex(axis), priors.turn_sigma);
  covariance_[fade_index()][fade_index()] += priors.fade_sigma * priors.fade_sigma / 4;
}

void FlightFilter::ResetGravity(const Vec3& gravity, const Vec3& sigma) {
  flight_.gravity = gravity;
  for (int axis = 0; axis < axes_; ++axis) ResetVariance(Index(kGravity, axis), sigma[axis]);
}

void FlightFilter::ApplyImpulse(const Vec3& velocity, const Vec3& sigma, double span_seconds) {
  // The unknown time of the impulse makes the position uncertain along the change of velocity.
  const Vec3 change = velocity - flight_.velocity;
  const double timing = span_seconds * span_seconds / 12;
  for (int i = 0; i < axes_; ++i) {
    for (int j = 0; j < axes_; ++j) covariance_[i][j] += change[i] * change[j] * timing;
    covariance_[i][i] += sigma[i] * sigma[i] * timing;
    const int speed = Index(kVelocity, i);
    ResetVariance(speed, std::sqrt(covariance_[speed][speed] + sigma[i] * sigma[i]));
  }
  flight_.velocity = velocity;
}

void FlightFilter::PredictTo(double seconds) {
  const double span = seconds - flight_.seconds;
  const int steps = static_cast<int>(std::ceil(span / kMaxStepSeconds));
  for (int i = 0; i < steps; ++i) Step(span / steps);
  flight_.seconds = seconds;
}

// covariance = transpose(jacobian * covariance). Applied twice, this gives J * covariance * transpose(J).
void FlightFilter::ApplyJacobian(double step) {
  const auto add = [](Row& sum, const Row& row, double weight) {
    for (size_t i = 0; i < sum.size(); ++i) sum[i] += weight * row[i];
  };
  const Vec3& velocity = flight_.velocity;
  const double damping = flight_.damping();
  for (int axis = 0; axis < axes_; ++axis) {
    Row acceleration = covariance_[Index(kGravity, axis)];
    add(acceleration, covariance_[Index(kVelocity, axis)], -damping);
    add(acceleration, covariance_[fade_index()], -velocity[axis]);
    const int next = (axis + 1) % 3;
    const int last = (axis + 2) % 3;
    if (next >= first_turn()) add(acceleration, covariance_[TurnIndex(next)], velocity[last]);
    if (last >= first_turn()) add(acceleration, covariance_[TurnIndex(last)], -velocity[next]);
    add(covariance_[axis], covariance_[Index(kVelocity, axis)], step);
    add(covariance_[axis], acceleration, step * step / 2);
    add(covariance_[Index(kVelocity, axis)], acceleration, step);
  }
  for (int i = 0; i < states(); ++i) {
    for (int j = 0; j < i; ++j) std::swap(covariance_[i][j], covariance_[j][i]);
  }
}

void FlightFilter::Step(double step) {
  ApplyJacobian(step);
  ApplyJacobian(step);
  const auto add_process_noise = [&](int index, double sigma) { covariance_[index][index] += sigma * sigma * step; };
  for (int axis = 0; axis < axes_; ++axis) {
    add_process_noise(Index(kVelocity, axis), kVelocityProcessNoise * Length(flight_.velocity));
    add_process_noise(Index(kGravity, axis), kGravityProcessNoise * Length(flight_.gravity));
  }
  add_process_noise(fade_index(), kFadeProcessNoise);
  for (int axis = first_turn(); axis < 3; ++axis) add_process_noise(TurnIndex(axis), kTurnProcessNoise);
  flight_ = flight_.Stepped(step);
}

double FlightFilter::Update(const Vec3& measured, const Vec3& noise) {
  Row change = {};
  double squares = 0;
  double volume = 1;
  for (int axis = 0; axis < axes_; ++axis) {
    const Row with_position = covariance_[axis];
    const double variance = std::max(with_position[axis], 0.0) + noise[axis] * noise[axis];
    const double innovation = measured[axis] - flight_.position[axis] - change[axis];
    squares += innovation * innovation / variance;
    volume *= 2 * std::numbers::pi * variance;
    for (int i = 0; i < states(); ++i) {
      const double gain = with_position[i] / variance;
      change[i] += gain * innovation;
      for (size_t j = 0; j < with_position.size(); ++j) covariance_[i][j] -= gain * with_position[j];
    }
  }
  const auto change_rate = [&](double& rate, int index) {
    rate = std::clamp(rate + change[index], -kMaxRate, kMaxRate);
  };
  for (int axis = 0; axis < axes_; ++axis) {
    flight_.position[axis] += change[Index(kPosition, axis)];
    flight_.velocity[axis] += change[Index(kVelocity, axis)];
    flight_.gravity[axis] += change[Index(kGravity, axis)];
  }
  change_rate(flight_.fade, fade_index());
  for (int axis = first_turn(); axis < 3; ++axis) change_rate(flight_.turn[axis], TurnIndex(axis));
  return -(squares + std::log(volume)) / 2;
}

Vec3 FlightFilter::Variances(Part part) const {
  Vec3 variances;
  for (int axis = 0; axis < axes_; ++axis) {
    variances[axis] = std::max(covariance_[Index(part, axis)][Index(part, axis)], 0.0);
  }
  return variances;
}

double FlightFilter::turn_variance() const {
  double sum = 0;
  for (int axis = first_turn(); axis < 3; ++axis) sum += covariance_[TurnIndex(axis)][TurnIndex(axis)];
  return std::max(sum, 0.0) / (3 - first_turn());
}

double FlightFilter::VarianceAhead(double seconds) const {
  FlightFilter later = *this;
  later.Step(seconds);
  return Dot(later.Variances(kPosition), {1, 1, 1});
}

}  // namespace fovea::trajectory
