#include "src/talk/sound_bands.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include <opencv2/core.hpp>

#include "fovea/frame/sound.h"

namespace fovea {

SoundBands BandPowers(std::span<const float, kBandSamples> samples) {
  constexpr std::array<int, kSoundBands + 1> kEdgesHz = {63,   250,  440,  630,  850,  1130, 1500,
                                                         1900, 2400, 3100, 4000, 5500, 8000};
  using Samples = std::array<float, kBandSamples>;
  static const Samples hann = [] {
    Samples window;
    for (int i = 0; i < kBandSamples; ++i) {
      window[i] = static_cast<float>(std::pow(std::sin(std::numbers::pi * (i + 0.5) / kBandSamples), 2));
    }
    return window;
  }();
  Samples spectrum;
  std::ranges::transform(samples, hann, spectrum.begin(), std::multiplies());
  const cv::Mat1f row(1, kBandSamples, spectrum.data());
  cv::dft(row, row, cv::DFT_SCALE);

  constexpr float kGain = 2 / 0.375F;  // For the negative frequencies, and the window's mean square.
  const auto bin = [&](int edge) { return &spectrum[2 * (kEdgesHz[edge] * kBandSamples / kSoundRate) - 1]; };
  SoundBands powers;
  for (int i = 0; i < kSoundBands; ++i) powers[i] = kGain * std::transform_reduce(bin(i), bin(i + 1), bin(i), 0.F);
  return powers;
}

}  // namespace fovea
