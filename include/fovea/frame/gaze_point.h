#pragma once

#include <opencv2/core/types.hpp>

namespace fovea {

// Where a person looked: one sample or one fixation.
struct GazePoint {
  cv::Point2f pixel;  // Of the displayed picture, from the centre of its top-left pixel.
  int observer = 0;
};

// False for NaN.
inline bool IsOnPicture(cv::Point2f pixel, cv::Size size) {
  return pixel.x >= -0.5 && pixel.x < size.width - 0.5 && pixel.y >= -0.5 && pixel.y < size.height - 0.5;
}

}  // namespace fovea
