// Sound with one click at a known time, and where a frame should hear it.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "fovea/frame/sound.h"

namespace fovea {

inline constexpr double kClickSeconds = 0.52;

// The part from `start` to `end`, in seconds, alike in all channels.
inline Sound ClickPiece(double start, double end, int rate, int channels) {
  const int64_t first = std::llround(start * rate);
  Sound piece = {.rate = rate, .channels = channels, .start = Timestamp(std::llround(1e6 * first / rate))};
  for (int64_t i = first; i < std::llround(end * rate); ++i) {
    const double level = 0.8 * std::exp(-std::pow((1.0 * i / rate - kClickSeconds) * 4000, 2));
    piece.samples.insert(piece.samples.end(), channels, static_cast<int16_t>(32767 * level));
  }
  return piece;
}

// When the click was heard by a frame at `time` that has these samples, if at all.
inline std::optional<double> ClickHeard(std::span<const float> samples, Timestamp time) {
  const auto peak = std::ranges::max_element(samples);
  if (peak == samples.end() || *peak < 0.15) return std::nullopt;
  return Seconds(time) - static_cast<double>(samples.end() - peak) / 16'000;
}

inline bool ShouldHearClick(Timestamp time, double click = kClickSeconds) {
  return Seconds(time) > click && Seconds(time) < click + 0.2;
}

}  // namespace fovea
