// The operations of a fusion that serving and fitting share.
#pragma once

#include "fovea/fusion/fusion.h"

namespace fovea::fusion {

// log(map + offset), on a grid of `size`.
Map LogOf(const Map& map, double offset, cv::Size size);

// Fusion::blur as a column of taps for a grid of `size`. They sum to 1.
Map BlurTaps(double blur, cv::Size size);

// Mirrors at the borders, which makes a filter with symmetric taps its own transpose.
void Filter(const Map& map, const Map& taps_across, const Map& taps_down, Map& result);

// In place: exp(sharpening * value), scaled to a peak of 1 so that nothing overflows.
void Exponentiate(double sharpening, Map& logs);

// Spreads that share of a density evenly.
Map MixWithUniform(const Map& density, double floor);

// How many sigmas the middle of each of a line's cells lies beyond the peak of a Fusion::Center. One row.
Map SigmasFromCenter(int cells, double shift, double sigma);

// With a peak of about 1.
Map CenterWeights(const Fusion::Center& center, cv::Size size);

}  // namespace fovea::fusion
