#include "src/trajectory/filter/paper_filter.h"

#include <Eigen/Cholesky>

namespace fovea::trajectory {
namespace {

constexpr int kHalfWindow = 3;

// Position, velocity and acceleration, in steps, of the parabola through the samples around `middle`.
std::optional<Eigen::Vector3d> StateAt(const std::vector<Measurement>& measurements, size_t middle, int axis,
                                       double step) {
  Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
  Eigen::Vector3d moments = Eigen::Vector3d::Zero();
  for (const Measurement& measurement : std::span(measurements).subspan(middle - kHalfWindow, 2 * kHalfWindow + 1)) {
    const double t = (measurement.seconds - measurements[middle].seconds) / step;
    if (std::abs(t) > 2 * kHalfWindow) return std::nullopt;
    const Eigen::Vector3d powers(1, t, t * t / 2);
    normal += powers * powers.transpose();
    moments += powers * measurement.position[axis];
  }
  return normal.ldlt().solve(moments);
}

std::optional<PaperAxis> RegressAxis(std::span<const SmoothedTrack> tracks, int axis, double step) {
  Eigen::Matrix<double, 7, 7> products = Eigen::Matrix<double, 7, 7>::Zero();  // Of (state, 1, change of state).
  for (const SmoothedTrack& track : tracks) {
    for (size_t i = kHalfWindow; i + kHalfWindow + 1 < track.measurements.size(); ++i) {
      const double steps = (track.measurements[i + 1].seconds - track.measurements[i].seconds) / step;
      const std::optional<Eigen::Vector3d> from = StateAt(track.measurements, i, axis, step);
      const std::optional<Eigen::Vector3d> to = StateAt(track.measurements, i + 1, axis, step);
      if (!from || !to || std::abs(steps - 1) > 0.25) continue;
      Eigen::Matrix<double, 7, 1> example;
      example << *from, 1, (*to - *from) / steps;
      products += example * example.transpose();
    }
  }
  const double count = products(3, 3);
  if (count < 20) return std::nullopt;
  Eigen::Matrix4d normal = products.topLeftCorner<4, 4>();
  normal.diagonal() *= 1 + 1e-9;  // A ridge, since an axis may never move.
  const Eigen::Matrix<double, 4, 3> planes = normal.ldlt().solve(products.topRightCorner<4, 3>());
  const Eigen::Matrix3d noise =
      (products.bottomRightCorner<3, 3>() - planes.transpose() * products.topRightCorner<4, 3>()) / count;
  PaperAxis result;
  for (int i = 0; i < 3; ++i) {  // From steps to seconds.
    result.offset[i] = planes(3, i) / std::pow(step, i);
    for (int j = 0; j < 3; ++j) {
      result.transition[i][j] = (i == j ? 1 : 0) + planes(j, i) * std::pow(step, j - i);
      result.process_noise[i][j] = (i == j ? std::max(noise(i, j), 0.0) : noise(i, j)) / std::pow(step, i + j);
    }
  }
  return result;
}

}  // namespace

PaperMatrices KinematicMatrices(int axes, const FlightPriors& priors) {
  constexpr double kStep = 0.01;
  PaperAxis axis{.transition = {{{1, kStep, kStep * kStep / 2}, {0, 1, kStep}, {0, 0, 1}}}};
  axis.process_noise[1][1] = std::pow(0.3 * priors.speed, 2) * kStep;
  axis.process_noise[2][2] = std::pow(priors.speed, 2) * kStep;
  return {kStep, std::vector(axes, axis)};
}

std::optional<PaperMatrices> RegressMatrices(std::span<const SmoothedTrack> tracks, int axes) {
  std::vector<double> steps;
  for (const SmoothedTrack& track : tracks) {
    if (track.step_seconds > 0) steps.push_back(track.step_seconds);
  }
  if (steps.empty()) return std::nullopt;
  PaperMatrices matrices{.step_seconds = Median(steps)};
  for (int axis = 0; axis < axes; ++axis) {
    const std::optional<PaperAxis> regressed = RegressAxis(tracks, axis, matrices.step_seconds);
    if (!regressed) return std::nullopt;
    matrices.axes.push_back(*regressed);
  }
  return matrices;
}

PaperFilter::PaperFilter(const PaperMatrices& matrices, const FlightPriors& priors, const Measurement& first)
    : matrices_(&matrices), seconds_(first.seconds) {
  for (int axis = 0; axis < std::ssize(matrices.axes); ++axis) {
    axes_.emplace_back(Vec3{first.position[axis]}, LinearKalman::Noise{.measurement = priors.noise[axis],
                                                                       .initial_velocity = 3 * priors.speed,
                                                                       .initial_acceleration = 2 * priors.speed});
  }
}

void PaperFilter::PredictTo(double seconds) {
  constexpr double kMaxSteps = 5000;
  for (double left = std::min((seconds - seconds_) / matrices_->step_seconds, kMaxSteps); left > 1e-9; --left) {
    const double share = std::min(left, 1.0);
    for (size_t i = 0; i < axes_.size(); ++i) {
      PaperAxis part = matrices_->axes[i];
      std::array<Vec3, 3> offset;
      for (int row = 0; row < 3; ++row) {
        offset[row].x = share * part.offset[row];
        for (int column = 0; column < 3; ++column) {
          part.transition[row][column] = std::lerp(row == column ? 1.0 : 0.0, part.transition[row][column], share);
          part.process_noise[row][column] *= share;
        }
      }
      axes_[i].Predict(part.transition, offset, part.process_noise);
    }
  }
  seconds_ = seconds;
}

void PaperFilter::Update(const Measurement& measurement) {
  PredictTo(measurement.seconds);
  for (int axis = 0; axis < std::ssize(axes_); ++axis) axes_[axis].Update({measurement.position[axis]});
}

Flight PaperFilter::flight() const {
  Flight flight{.seconds = seconds_};
  for (int axis = 0; axis < std::ssize(axes_); ++axis) {
    flight.position[axis] = axes_[axis].position().x;
    flight.velocity[axis] = axes_[axis].velocity().x;
    flight.gravity[axis] = axes_[axis].acceleration().x;
  }
  return flight;
}

Vec3 PaperFilter::sigma() const {
  Vec3 sigma;
  for (int axis = 0; axis < std::ssize(axes_); ++axis) sigma[axis] = axes_[axis].sigma();
  return sigma;
}

}  // namespace fovea::trajectory
