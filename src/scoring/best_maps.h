// No one map is best on all metrics, but each metric's best map follows from the predicted density (Kuemmerer, Wallis
// and Bethge, ECCV 2018). The AUCs, NSS and information gain take the density itself; the others are here.
#pragma once

#include "fovea/frame/map.h"

namespace fovea {

// For shuffled AUC: the density over the model's centre bias, which is its mean density on other stimuli.
Map WithoutCenterBias(const Map& density, const Map& center_bias);

struct BlurredMaps {
  Map for_cc;  // Also for KL: the expected blurred gaze.
  Map for_sim;
};

// `sigma` is the gaze's blur, as a share of the picture's width and height, and `points` the number of its points.
// The maps may be coarser than the density.
BlurredMaps BlurredMapsOf(const Map& density, cv::Size2d sigma, size_t points);

}  // namespace fovea
