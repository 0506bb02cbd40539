// The self-organising motor map of Rao and Ballard (1994): a lattice of units, each with a position in the view and a
// motor vector.
#pragma once

#include <vector>

#include <opencv2/core.hpp>

#include "fovea/saccade/device.h"

namespace fovea {

class KohonenMap {
 public:
  static constexpr int kSide = 31;
  static constexpr int kUnits = kSide * kSide;

  struct Unit {
    Offset place;
    Motion motion;
  };

  // The learning rate of Kohonen's rule, and the width of its neighbourhood on the lattice.
  struct Plasticity {
    double gain;
    double width;  // Of a Gaussian, in units.
  };

  // Takes kUnits units, row by row.
  explicit KohonenMap(std::vector<Unit> units) : units_(std::move(units)) {}

  // Self-organises the sensory layer over a view that reaches to `corner`. The motor vectors are random, up to
  // `largest`.
  static KohonenMap Untrained(Offset corner, Motion largest, cv::RNG& random);

  const std::vector<Unit>& units() const { return units_; }

  // The vector of the unit whose place is nearest.
  Motion Command(const ViewTarget& target) const { return units_[Winner(target.offset)].motion; }

  // The paper's equation 5: the vectors around the target's unit move towards `saccade`.
  void MoveTowards(Offset target, Motion saccade, Plasticity plasticity);

  // The same rule for a trained map, with the corrective saccade looked up rather than made.
  void Learn(const Movement& movement);

  // Multiplies every motor vector.
  void Transform(const cv::Matx22d& change);

 private:
  int Winner(Offset offset) const;
  void MoveNeighbours(int winner, cv::Vec2d Unit::* layer, cv::Vec2d goal, Plasticity plasticity);

  std::vector<Unit> units_;
};

// Gain and neighbourhood decay from `first` towards `last`: half of the way in `decay_runs`, and then ever more slowly.
struct KohonenSchedule {
  KohonenMap::Plasticity first;
  KohonenMap::Plasticity last;
  double decay_runs;
  double random_share;  // The initial motor vectors reach this share of the largest step.

  // The fastest schedule found that converges for every seed.
  static KohonenSchedule TunedFor(int max_corrective);
  KohonenMap::Plasticity At(int run) const;
};

}  // namespace fovea
