#include "src/saccade/sparse_map.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fovea {

// Standard deviations of the units' vectors. They and the noise are in halves of the view's width rather than in motor
// units: a Kalman filter's estimate depends only on their ratios, so the head's gain need not be known.
struct SparseMap::PriorStdDev {
  double linear;
  double curved;
  double local;
};

namespace {

double Bump(const SparseMap::LocalUnit& unit, Offset offset) {
  const Offset away = (offset - unit.place) / unit.radius;
  const double height = std::max(0.0, 1 - away.dot(away));
  return height * height * height;
}

// The measurement noise: backlash and the localiser, then motor noise. The last term is there because moves add up only
// roughly: one that ends far from the fovea says less about the saccade that would have ended in it.
double NoiseOf(const Movement& movement) {
  return 0.012 + 0.012 * cv::norm(movement.before.offset) + 0.1 * cv::norm(movement.after.offset);
}

}  // namespace

SparseMap::SparseMap(std::vector<BroadUnit> broad, std::vector<LocalUnit> local)
    : broad_(std::move(broad)), local_(std::move(local)), covariance_(size() * size()) {
  AddVariance({.linear = 0.01, .curved = 0.01, .local = 0.005});
}

SparseMap SparseMap::Untrained(Offset corner) {
  // The gains and the roll; what the geometry of a gimbal adds at any roll; and the distortion of a lens.
  std::vector<BroadUnit> broad = {{1, 0, 0}, {0, 1, 0}, {1, 0, 1}, {0, 1, 1}, {1, 0, 2}, {0, 1, 2}, {2, 0, 1},
                                  {1, 1, 1}, {0, 2, 1}, {3, 0, 0}, {1, 2, 0}, {2, 1, 0}, {0, 3, 0}};
  const double spacing = std::max(corner[0], corner[1]) / 3;
  const int columns = cvCeil(corner[0] / spacing - 0.3);
  const int rows = cvCeil(corner[1] / spacing - 0.3);
  std::vector<LocalUnit> local;
  for (int y = -rows; y <= rows; ++y) {
    for (int x = -columns; x <= columns; ++x) local.push_back({Offset(x, y) * spacing, 2.5 * spacing});
  }
  SparseMap map(std::move(broad), std::move(local));
  map.AddVariance({.linear = 10, .curved = 0.15, .local = 0.04});
  return map;
}

Motion SparseMap::Command(const ViewTarget& target) const {
  const std::vector<double> responses = Responses(target);
  auto response = responses.begin();
  Motion sum;
  for (const BroadUnit& unit : broad_) sum += *response++ * unit.motion;
  for (const LocalUnit& unit : local_) sum += *response++ * unit.motion;
  return sum;
}

void SparseMap::Learn(const Movement& movement) {
  AddVariance({.linear = 0.001, .curved = 0.0003, .local = 0.0002});  // Process noise: motors wear.
  const Motion innovation = movement.command - (Command(movement.before) - Command(movement.after));
  std::vector<double> change = Responses(movement.before);
  std::ranges::transform(change, Responses(movement.after), change.begin(), std::minus());

  const size_t count = size();
  std::vector<double> cross_covariance(count);
  for (size_t unit = 0; unit < count; ++unit) {
    cross_covariance[unit] = std::inner_product(change.begin(), change.end(), &covariance_[unit * count], 0.0);
  }
  const double variance =
      std::inner_product(change.begin(), change.end(), cross_covariance.begin(), std::pow(NoiseOf(movement), 2));
  for (size_t unit = 0; unit < count; ++unit) {
    MotionOf(unit) += cross_covariance[unit] / variance * innovation;
    for (size_t other = 0; other < count; ++other)
      covariance_[unit * count + other] -= cross_covariance[unit] * cross_covariance[other] / variance;
  }
}

void SparseMap::Transform(const cv::Matx22d& change) {
  for (size_t unit = 0; unit < size(); ++unit) MotionOf(unit) = change * MotionOf(unit);
  AddVariance({.linear = 0.05, .curved = 0.01, .local = 0.01});
}

Motion& SparseMap::MotionOf(size_t unit) {
  return unit < broad_.size() ? broad_[unit].motion : local_[unit - broad_.size()].motion;
}

std::vector<double> SparseMap::Responses(const ViewTarget& target) const {
  std::vector<double> responses;
  responses.reserve(size());
  for (const BroadUnit& unit : broad_) {
    double response = 1;
    for (int i = 0; i < unit.x_power; ++i) response *= target.offset[0];
    for (int i = 0; i < unit.y_power; ++i) response *= target.offset[1];
    for (int i = 0; i < unit.posture_power; ++i) response *= target.posture;
    responses.push_back(response);
  }
  for (const LocalUnit& unit : local_) responses.push_back(Bump(unit, target.offset) - Bump(unit, {}));
  return responses;
}

void SparseMap::AddVariance(const PriorStdDev& std_dev) {
  for (size_t unit = 0; unit < size(); ++unit) {
    double deviation = std_dev.local;
    if (unit < broad_.size()) {
      const BroadUnit& broad = broad_[unit];
      deviation = broad.x_power + broad.y_power + broad.posture_power == 1 ? std_dev.linear : std_dev.curved;
    }
    covariance_[unit * size() + unit] += deviation * deviation;
  }
}

}  // namespace fovea
