#pragma once

#include <array>
#include <vector>

#include "src/saliency/kernels/separable.h"

namespace fovea::saliency {

// GBVS's orientation feature for maps of one size: the absolute responses of an even and an odd Gabor filter, added.
// Edges are replicated.
class GaborPair {
 public:
  static constexpr int kOrientations = 4;  // In steps of 45 degrees.
  static constexpr int kRadius = 13;

  GaborPair(cv::Size size, int orientation);

  // The output is continuous.
  void Apply(const Map& input, Map output) const;

 private:
  // A kernel as a sum of separable terms.
  struct Filter {
    std::vector<AxisFilter> across;
    AxisFilter down;  // Reads the terms' rows interleaved, and so also sums the terms.
  };

  std::vector<Filter> filters_;
};

}  // namespace fovea::saliency
