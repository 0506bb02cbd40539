// A sparse, distributed motor map: a command is the sum of a few units' vectors, each weighted by its response to the
// target. Every movement teaches all units that respond, through a Kalman filter over their vectors.
#pragma once

#include <vector>

#include <opencv2/core.hpp>

#include "src/saccade/movement.h"

namespace fovea {

class SparseMap {
 public:
  // Responds across the view, with x^x_power * y^y_power * posture^posture_power.
  struct BroadUnit {
    int x_power = 0;
    int y_power = 0;
    int posture_power = 0;
    Motion motion;
  };

  // Responds near its place, with (1 - (distance / radius)^2)^3, less its response to the view's centre.
  struct LocalUnit {
    Offset place;
    double radius = 0;
    Motion motion;
  };

  // A taught map, which further movements adjust gently.
  SparseMap(std::vector<BroadUnit> broad, std::vector<LocalUnit> local);

  // Commands nothing yet. The view reaches to `corner`.
  static SparseMap Untaught(Offset corner);

  const std::vector<BroadUnit>& broad() const { return broad_; }
  const std::vector<LocalUnit>& local() const { return local_; }

  Motion Command(const ViewTarget& target) const;

  // The command should be the difference between the commands for where the point was and for where it landed.
  void Learn(const Movement& movement);

  // Multiplies every motor vector, and makes the map less sure of them.
  void Transform(const cv::Matx22d& change);

 private:
  struct PriorStdDev;

  size_t size() const { return broad_.size() + local_.size(); }
  Motion& MotionOf(size_t unit);
  std::vector<double> Responses(const ViewTarget& target) const;
  void AddDoubt(const PriorStdDev& doubt);

  std::vector<BroadUnit> broad_;
  std::vector<LocalUnit> local_;
  std::vector<double> covariance_;  // Of the units' vectors, broad ones first. Pan and tilt share it.
};

}  // namespace fovea
