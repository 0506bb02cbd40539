// The part of GBVS that does not depend on which features it is given.
#pragma once

#include <array>
#include <vector>

#include "src/saliency/kernels/planes.h"
#include "src/saliency/kernels/separable.h"

namespace fovea::saliency {

// For frames of one size at View::k352. A model takes its planes through Shrink(), computes features at each level,
// adds their activations to a map of zeros on grid(), and hands that to Finish().
class GbvsGraph {
 public:
  static constexpr int kLevels = 3;  // A quarter, an eighth and a sixteenth.
  using Pyramid = std::array<Map, kLevels>;

  explicit GbvsGraph(cv::Size view);

  cv::Size grid() const { return grid_; }
  cv::Size level_size(int level) const { return shrinks_[level].output_size(); }

  Pyramid Shrink(const Map& plane, Scratch& scratch) const;

  // Adds the sharpened equilibrium of a Markov chain that moves between near and dissimilar cells. `feature` has the
  // size of its level, and values of the order of 1. For a `sparse` feature, which is mostly zeros, the negative
  // overshoot of resizing is cut off.
  void AddActivation(const Map& feature, int level, Map sum, bool sparse = false) const;

  // On the grid of View::k88, in [0, 1].
  Map Finish(const Map& sum) const;

 private:
  void SumDissimilarity(const Map& cells, Map sums) const;

  cv::Size grid_;
  std::vector<SeparableFilter> shrinks_;  // Each from the level before.
  std::vector<SeparableFilter> to_grid_;
  AxisFilter nearness_down_;
  AxisFilter nearness_across_;
  SeparableFilter finish_;
};

// Fades a border of that many cells, or of half the shorter side if that is less.
void FadeBorder(Map map, int border);

}  // namespace fovea::saliency
