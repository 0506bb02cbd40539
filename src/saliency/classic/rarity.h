#pragma once

#include "fovea/frame/map.h"

namespace fovea::saliency {

// How unlikely each sample is under the Gaussian that fits them all: the root of -log10 of its density, or 0 where the
// density exceeds 1. `samples` has a column for each sample, a first row of ones, and then a row for each feature, at
// least one of which is not all zeros. `rarity` is continuous, with a cell for each sample.
void MeasureRarity(const Map& samples, Map rarity);

}  // namespace fovea::saliency
