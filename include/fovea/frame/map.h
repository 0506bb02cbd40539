// A map has one number for each cell of a grid that is stretched over the whole displayed picture.
#pragma once

#include <opencv2/core/mat.hpp>

namespace fovea {

using Map = cv::Mat1f;

// Stretches the values to [0, 1]. A map that is flat, but for rounding, gives zeros.
Map UnitRange(const Map& map);

// Scales non-negative values to sum to 1. All zeros give the uniform density.
Map ToDensity(const Map& map);

// The same map on another grid: averaged when shrinking, interpolated when enlarging. Shares `map` if the size is its
// own.
Map Resample(const Map& map, cv::Size size);

}  // namespace fovea
