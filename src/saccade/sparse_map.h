// A sparse, distributed motor map: a command is the sum of a few units' vectors, each weighted by its response to the
// target. Every movement updates all units that respond, through a Kalman filter over their vectors.
#pragma once

#include <vector>

#include <opencv2/core.hpp>

#include "fovea/saccade/device.h"

namespace fovea {

class SparseMap {
 public:
  // A polynomial basis function: x^x_power * y^y_power * posture^posture_power.
  struct BroadUnit {
    int x_power = 0;
    int y_power = 0;
    int posture_power = 0;
    Motion motion;
  };

  // A radial basis function: (1 - (distance / radius)^2)^3, less its value at the view's centre.
  struct LocalUnit {
    Offset place;
    double radius = 0;
    Motion motion;
  };

  // A trained map, which further movements adjust gently.
  SparseMap(std::vector<BroadUnit> broad, std::vector<LocalUnit> local);

  // All commands are zero. The view reaches to `corner`.
  static SparseMap Untrained(Offset corner);

  const std::vector<BroadUnit>& broad() const { return broad_; }
  const std::vector<LocalUnit>& local() const { return local_; }

  Motion Command(const ViewTarget& target) const;

  // The command should be the difference between the commands for where the point was and for where it landed.
  void Learn(const Movement& movement);

  // Multiplies every motor vector, and raises their variance.
  void Transform(const cv::Matx22d& change);

 private:
  struct PriorStdDev;

  size_t size() const { return broad_.size() + local_.size(); }
  Motion& MotionOf(size_t unit);
  std::vector<double> Responses(const ViewTarget& target) const;
  void AddVariance(const PriorStdDev& std_dev);

  std::vector<BroadUnit> broad_;
  std::vector<LocalUnit> local_;
  std::vector<double> covariance_;  // Of the units' vectors, broad ones first. Pan and tilt share it.
};

}  // namespace fovea
