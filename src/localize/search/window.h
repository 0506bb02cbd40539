// A round window of samples, through which two pictures are compared.
#pragma once

#include "src/localize/sampling.h"

namespace fovea::localize {

inline constexpr int kWindowSide = 20, kSamples = kWindowSide * kWindowSide;
inline constexpr int kFirstInner = kWindowSide,
                     kLastInner = kSamples - kWindowSide;  // All but the top and bottom rows.
using Samples = std::array<float, kSamples>;

const Grid& WindowGrid();

// Zero on the window's rim, where slopes are unknown.
const Samples& WindowWeights();

struct Window {
  explicit Window(const OctavePose& pose) { pose.Sample(WindowGrid().points(), shades.data()); }

  // The slopes at an inner sample.
  float Across(int i) const { return (shades[i + 1] - shades[i - 1]) / 2; }
  float Down(int i) const { return (shades[i + kWindowSide] - shades[i - kWindowSide]) / 2; }

  Samples shades;
};

struct Spread {
  float total;  // Of the weights.
  float mean, variance;
};
Spread SpreadOf(const Samples& values, const Samples& weights);

// The correlation of the gray levels, which blur hardly lowers. Two flat windows agree.
float ShadeLikeness(const Window& ours, const Window& theirs, const Samples& weights);

// The same for the window's middle, less if that has lost most of its share of the contrast, as under a plain cover.
float CoreLikeness(const Window& ours, const Window& theirs, const Samples& weights);

// How well the slopes agree, up to 1. It tells look-alikes apart far better. A flat window agrees with nothing.
float SlopeLikeness(const Window& ours, const Window& theirs, const Samples& weights);

// The root mean square of the slope, in the direction in which that is least.
float LeastSlope(const Window& window);

}  // namespace fovea::localize
