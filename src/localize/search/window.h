// A round window of samples, through which two pictures are compared.
#pragma once

#include "src/localize/sampling.h"

namespace fovea::localize {

inline constexpr int kWindowSide = 20, kSamples = kWindowSide * kWindowSide;
inline constexpr int kFirstInner = kWindowSide,
                     kLastInner = kSamples - kWindowSide;  // All but the top and bottom rows.
using Samples = std::array<float, kSamples>;

const Grid& WindowGrid();

// Zero on the window's rim, where gradients are unknown.
const Samples& WindowWeights();

struct Window {
  explicit Window(const OctavePose& pose) { pose.Sample(WindowGrid().points(), intensities.data()); }

  // The gradient at an inner sample.
  float Dx(int i) const { return (intensities[i + 1] - intensities[i - 1]) / 2; }
  float Dy(int i) const { return (intensities[i + kWindowSide] - intensities[i - kWindowSide]) / 2; }

  Samples intensities;
};

struct Moments {
  float total;  // Of the weights.
  float mean, variance;
};
Moments MomentsOf(const Samples& values, const Samples& weights);

// The correlation of the gray levels, which blur hardly lowers. Two flat windows agree.
float IntensityCorrelation(const Window& ours, const Window& theirs, const Samples& weights);

// The same for the window's middle, less if that has lost most of its share of the contrast, as under a plain cover.
float CoreCorrelation(const Window& ours, const Window& theirs, const Samples& weights);

// The correlation of the gradients, up to 1. It tells look-alikes apart far better. A flat window matches nothing.
float GradientCorrelation(const Window& ours, const Window& theirs, const Samples& weights);

// The root mean square of the gradient, in the direction in which that is least.
float WeakestGradient(const Window& window);

}  // namespace fovea::localize
