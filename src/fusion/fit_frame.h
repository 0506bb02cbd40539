#pragma once

#include <span>
#include <vector>

#include "fovea/frame/gaze_point.h"
#include "fovea/frame/map.h"

namespace fovea {

// The usual Fusion::geometric_offset of a fit. It is not fitted, so that each logarithm is taken once.
inline constexpr double kFitOffset = 0.01;

// All that a fit needs of one frame. Its grid is half as fine as the one that is served; the blur hides the difference.
struct FitFrame {
  // `maps` has one for each member, and `grid` is what Fuse() would be given. `gaze` is not empty and on the picture.
  static FitFrame From(std::span<const Map> maps, cv::Size grid, std::span<const GazePoint> gaze, cv::Size display_size,
                       double offset = kFitOffset);

  std::vector<Map> logs;  // Of each member's map, less their mean.
  Map gaze;               // Each cell's share of the points.
};

// A clip or a still.
struct FitItem {
  double weight = 1;             // Shared evenly among its frames.
  std::vector<FitFrame> frames;  // In order of time.
};

}  // namespace fovea
