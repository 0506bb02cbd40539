// Where a scene's bounces are all at about one level, that level says more than any forecast of it.
#pragma once

#include <span>

#include "src/trajectory/model.h"

namespace fovea::trajectory {

// A bounce point that was forecast for a held-out track.
struct JudgedLanding {
  Vec3 error;    // From the truth to the forecast.
  double level;  // The truth's coordinate along the upright axis.
};

// Chooses the pull that would have made these errors least. There must be some.
LearnedCorrection::MeanBounceHeight FitMeanBounceHeight(std::span<const JudgedLanding> landings, int up_axis);

// What to add to a forecast's coordinate along the upright axis.
double PullTowards(const LearnedCorrection::MeanBounceHeight& usual, double level);

}  // namespace fovea::trajectory
