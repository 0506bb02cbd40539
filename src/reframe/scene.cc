#include "src/reframe/scene.h"

#include <utility>

#include <opencv2/core.hpp>

namespace fovea {

void CropScene::SetGaze(const Map& density) {
  const double shrink = std::min(1.0, 1.0 * kMaxGazeSide / std::max(density.cols, density.rows));
  Map roots;
  cv::sqrt(
      Resample(density, {std::max(1, cvRound(density.cols * shrink)), std::max(1, cvRound(density.rows * shrink))}),
      roots);
  gaze.release();  // Copies of the scene share the old pixels.
  cv::normalize(roots, gaze, 255, 0, cv::NORM_INF, CV_8U);
}

Map DensityOf(const cv::Mat1b& gaze) {
  if (gaze.empty()) return Map(1, 1, 1.0F);
  const Map roots = gaze;
  return ToDensity(roots.mul(roots));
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
