#include "src/scoring/best_maps.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

namespace fovea {
namespace {

// The sum of the minima is largest when each cell is the same quantile of the blurred gaze there, since a little more
// mass then gains as much in one cell as in any other. That value is a mean of `points` draws; this takes it as gamma
// distributed, with the quantiles of Wilson and Hilferty, and finds the level at which the map sums to 1.
Map EqualQuantiles(const Map& mean, const Map& mean_square, size_t points) {
  Map spread(mean.size());  // A third of the coefficient of variation.
  for (int i = 0; i < static_cast<int>(mean.total()); ++i) {
    const double square = double{mean(i)} * mean(i);
    spread(i) = square > 0
                    ? static_cast<float>(std::min(
                          std::sqrt(std::max(mean_square(i) / square - 1, 0.0) / static_cast<double>(points)) / 3, 1e3))
                    : 0;
  }
  const double wanted = cv::sum(mean)[0];
  Map quantiles(mean.size());
  float level = 0;
  for (int round = 0; round < 12; ++round) {  // Newton's method. The sum is convex in the level, and rises.
    double sum = 0;
    double slope = 0;
    for (int i = 0; i < static_cast<int>(mean.total()); ++i) {
      const float root = std::max(1 + spread(i) * (level - spread(i)), 0.F);
      quantiles(i) = mean(i) * root * root * root;
      sum += quantiles(i);
      slope += 3 * mean(i) * root * root * spread(i);
    }
    if (std::abs(sum - wanted) < 0.01 * wanted) break;
    level += slope > 0 ? static_cast<float>(std::clamp((wanted - sum) / slope, -1.0, 1.0)) : 1;
  }
  return quantiles;
}

}  // namespace

Map WithoutCenterBias(const Map& density, const Map& center_bias) {
  constexpr double kFloorShare = 1e-3;  // Keeps the ratio finite where the centre bias is 0.
  const Map bias = Resample(center_bias, density.size());
  return density / (bias + kFloorShare * cv::mean(bias)[0]);
}

BlurredMaps BlurredMapsOf(const Map& density, cv::Size2d sigma, size_t points) {
  constexpr double kCellsPerSigma = 2.5;  // The blur leaves no finer detail.
  const auto cells = [](int own, double share) {
    return std::clamp(cvCeil(std::min(kCellsPerSigma / share, 1e6)), std::min(own, 8), own);
  };
  const Map coarse =
      ToDensity(Resample(density, {cells(density.cols, sigma.width), cells(density.rows, sigma.height)}));
  const auto kernel = [](double sigma_cells) -> Map {
    return cv::getGaussianKernel(2 * cvCeil(4 * sigma_cells) + 1, sigma_cells, CV_32F);
  };
  const Map across = kernel(sigma.width * coarse.cols);
  const Map down = kernel(sigma.height * coarse.rows);
  Map mean;
  Map mean_square;
  cv::sepFilter2D(coarse, mean, CV_32F, across, down, {-1, -1}, 0, cv::BORDER_CONSTANT);
  cv::sepFilter2D(coarse, mean_square, CV_32F, across.mul(across), down.mul(down), {-1, -1}, 0, cv::BORDER_CONSTANT);
  return {.for_cc = mean, .for_sim = EqualQuantiles(mean, mean_square, points)};
}

}  // namespace fovea
