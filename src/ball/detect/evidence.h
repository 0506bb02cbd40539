#pragma once

#include <vector>

#include "src/ball/detect/candidates.h"

namespace fovea {

// A candidate, with its place in a scene that stands still however the camera moves.
struct BallGlimpse {
  BallCandidate candidate;
  double seconds = 0;
  cv::Point2d place;
};

using GlimpseChain = std::vector<BallGlimpse>;

// How strongly a chain looks and moves like a ball, in frames of a clear ball in free flight.
double BallEvidence(const GlimpseChain& chain);

}  // namespace fovea
