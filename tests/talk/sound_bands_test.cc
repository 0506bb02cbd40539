#include "src/talk/sound_bands.h"

#include <array>
#include <cmath>

#include <gtest/gtest.h>

#include "fovea/frame/sound.h"

namespace fovea {
namespace {

TEST(BandPowers, PutsATonesMeanSquareInItsBand) {
  for (const auto& [hertz, band] : {std::pair(150, 0), {1'000, 4}, {7'000, 11}}) {
    std::array<float, kBandSamples> tone;
    for (int i = 0; i < kBandSamples; ++i) tone[i] = static_cast<float>(std::sin(2 * CV_PI * hertz * i / kSoundRate));
    SoundBands expected;
    expected[band] = 0.5;
    EXPECT_LT(cv::norm(BandPowers(tone) - expected), 0.005) << hertz;
  }
}

}  // namespace
}  // namespace fovea
