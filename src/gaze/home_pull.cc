#include "src/gaze/home_pull.h"

#include <algorithm>
#include <cmath>

#include <opencv2/core.hpp>

namespace fovea {

// One Gaussian over another of the same width is a ramp.
Map FavourHome(const Map& density, const Device& device, Motion position) {
  constexpr double kSteepest = 6;  // The logarithm of its rise along the longer side, at a joint's limit.
  if (!CheckPosition(position).ok()) return density;
  const cv::Vec2d turned = device.Posture(position) * kSteepest / std::max(density.cols, density.rows);
  const double right = device.joints[kPan].reversed ? turned[kPan] : -turned[kPan];
  const double down = device.joints[kTilt].reversed ? -turned[kTilt] : turned[kTilt];
  Map across(1, density.cols), favoured(density.size());
  for (int x = 0; x < density.cols; ++x) across(x) = static_cast<float>(std::exp(right * (x - density.cols / 2.0)));
  for (int y = 0; y < density.rows; ++y) {
    cv::multiply(density.row(y), across, favoured.row(y), std::exp(down * (y - density.rows / 2.0)));
  }
  return favoured;
}

}  // namespace fovea
