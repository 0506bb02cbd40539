// The motor map of Rao and Ballard (1994): a lattice of units, each with a place in the view and a motor vector.
#pragma once

#include <vector>

#include <opencv2/core.hpp>

#include "src/saccade/movement.h"

namespace fovea {

class KohonenMap {
 public:
  static constexpr int kSide = 31;
  static constexpr int kUnits = kSide * kSide;

  struct Unit {
    Offset place;
    Motion motion;
  };

  // How strongly Kohonen's rule moves the winner, and how far along the lattice that reaches.
  struct Plasticity {
    double gain;
    double width;  // Of a Gaussian, in units.
  };

  // Takes kUnits units, row by row.
  explicit KohonenMap(std::vector<Unit> units) : units_(std::move(units)) {}

  // The sensory layer organises itself over a view that reaches to `corner`. The motor vectors are random, up to
  // `largest`.
  static KohonenMap Untaught(Offset corner, Motion largest, cv::RNG& random);

  const std::vector<Unit>& units() const { return units_; }

  // The vector of the unit whose place is nearest.
  Motion Command(const ViewTarget& target) const { return units_[Winner(target.offset)].motion; }

  // The paper's equation 5: the vectors around the target's unit move towards `saccade`.
  void Pull(Offset target, Motion saccade, Plasticity plasticity);

  // The same rule for a taught map, with the corrective saccade looked up rather than made.
  void Learn(const Movement& movement);

  // Multiplies every motor vector.
  void Transform(const cv::Matx22d& change);

 private:
  int Winner(Offset offset) const;
  void MoveNeighbours(int winner, cv::Vec2d Unit::* layer, cv::Vec2d goal, Plasticity plasticity);

  std::vector<Unit> units_;
};

}  // namespace fovea
