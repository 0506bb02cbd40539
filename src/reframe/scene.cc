#include "src/reframe/scene.h"

#include <numeric>

#include <opencv2/core.hpp>

namespace fovea {
namespace {

std::vector<float> RunningShares(const Map& density, int summed_dimension) {
  constexpr int kMaxCells = 88;
  Map sums;
  cv::reduce(density, sums, summed_dimension, cv::REDUCE_SUM);
  sums = sums.reshape(1, 1);
  sums = ToDensity(Resample(sums, {std::min(sums.cols, kMaxCells), 1}));
  std::vector<float> shares(sums.cols + 1, 0.0F);
  std::partial_sum(sums[0], sums[0] + sums.cols, shares.begin() + 1);
  return shares;
}

}  // namespace

void CropScene::SetGaze(const Map& density) {
  gaze_across = RunningShares(density, 0);
  gaze_down = RunningShares(density, 1);
}

}  // namespace fovea
