#pragma once

#include "fovea/frame/map.h"

namespace fovea::saliency {

// Foci are the cells above a share of the map's maximum. One cell that just passes can lift a whole region, so a map
// that is itself an estimate takes the mean over thresholds up to `doubt` either side.
struct FociOptions {
  float threshold;
  float doubt;
};

// Fades a continuous map with the distance from the nearest focus, in place, and stretches it to [0, 1].
void AttendToFoci(Map map, FociOptions options);

}  // namespace fovea::saliency
