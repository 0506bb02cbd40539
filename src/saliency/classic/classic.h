// The classic models, as SaliencyModel::compute. docs/models.md has their sources and their approximations.
#pragma once

#include "fovea/frame/frame.h"
#include "fovea/frame/map.h"

namespace fovea::saliency {

Map Achanta(const FrameWindow& window);
Map Context(const FrameWindow& window);
Map Wavelet(const FrameWindow& window);
Map Gbvs(const FrameWindow& window);
Map RandomSurround(const FrameWindow& window);
Map Pqft(const FrameWindow& window);

// GBVS's two temporal channels. Both give zeros where nothing changes.
Map GbvsFlicker(const FrameWindow& window);
Map GbvsMotion(const FrameWindow& window);

// Foci are the cells above a share of the map's maximum. One cell that just passes can lift a whole region, so the
// result is averaged over thresholds up to `spread` on either side.
struct FociOptions {
  float threshold;
  float spread;
};

// Fades a continuous map with the distance from the nearest focus, in place, and stretches it to [0, 1].
void AttendToFoci(Map map, FociOptions options);

// How unlikely each sample is under the Gaussian that fits them all: the root of -log10 of its density, or 0 where the
// density exceeds 1. `samples` has a column for each sample, a first row of ones, and then a row for each feature, at
// least one of which is not all zeros. `rarity` is continuous, with a cell for each sample.
void MeasureRarity(const Map& samples, Map rarity);

}  // namespace fovea::saliency
