#pragma once

#include <cstdint>
#include <vector>

#include "fovea/base/time.h"

namespace fovea {

// What the analyses hear with a frame: one channel, for the span that ends at the frame's time.
inline constexpr int kSoundRate = 16'000;
inline constexpr int kSoundSamples = 3'200;
inline constexpr Timestamp kSoundSpan = std::chrono::milliseconds(200);

// A piece of a stream's sound, of at most 2 seconds. A frame brings what was heard up to its time: either all of
// kSoundSpan, or only what earlier frames have not brought. Pieces may overlap, and a gap between them is silence.
struct Sound {
  std::vector<int16_t> samples;  // With the channels interleaved. Empty for no sound.
  int rate = kSoundRate;         // Samples a second in each channel, from 8,000 to 192,000.
  int channels = 1;              // From 1 to 8.
  Timestamp start{};             // When the first sample was heard, on the clock of the frames.
};

}  // namespace fovea
