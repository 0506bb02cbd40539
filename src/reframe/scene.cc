#include "src/reframe/scene.h"

#include <numeric>
#include <utility>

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

bool FadeIn::Starts(const CropScene& scene, bool starts_shot) {
  constexpr int kFaint = 40, kClear = 128;
  constexpr double kMinContrastRise = 1.1, kSecondsToRise = 0.6;
  const bool opens = std::exchange(after_blank_, scene.blank()) || starts_shot;
  const bool starts = opens && !scene.blank() && scene.contrast < kFaint;
  if (starts || scene.contrast > kMinContrastRise * contrast_) {
    contrast_ = scene.contrast;
    last_rise_ = scene.seconds;
  }
  lasts_ = (starts || lasts_) && scene.contrast < kClear && scene.seconds - last_rise_ < kSecondsToRise;
  return starts;
}

}  // namespace fovea
