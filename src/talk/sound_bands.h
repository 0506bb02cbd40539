#pragma once

#include <span>

#include <opencv2/core/matx.hpp>

namespace fovea {

inline constexpr int kSoundBands = 12, kBandSamples = 512;
using SoundBands = cv::Vec<float, kSoundBands>;

// The power in bands from 60 Hz to 8 kHz, which are narrowest around the first formants. They sum to about the mean
// square of the samples.
SoundBands BandPowers(std::span<const float, kBandSamples> samples);

}  // namespace fovea
