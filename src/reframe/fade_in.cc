#include "src/reframe/fade_in.h"

#include <utility>

namespace fovea {

bool FadeIn::Starts(const CropScene& scene, bool starts_shot) {
  constexpr int kFaint = 40, kClear = 128;
  constexpr double kLeastRise = 1.1, kSecondsToRise = 0.6;
  const bool opens = std::exchange(after_blank_, scene.blank()) || starts_shot;
  const bool starts = opens && !scene.blank() && scene.contrast < kFaint;
  if (starts || scene.contrast > kLeastRise * contrast_) {
    contrast_ = scene.contrast;
    last_rise_ = scene.seconds;
  }
  lasts_ = (starts || lasts_) && scene.contrast < kClear && scene.seconds - last_rise_ < kSecondsToRise;
  return starts;
}

}  // namespace fovea
