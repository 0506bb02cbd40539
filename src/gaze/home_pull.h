#pragma once

#include "fovea/frame/map.h"
#include "fovea/saccade/device.h"

namespace fovea {

// A density favours the picture's centre, where a photographer puts what matters. A steered head has only put there
// what it chose before, so it would stay with that for ever, or drift. This moves the favour towards the middle of the
// head's ranges. The cells must be square, and the result does not sum to 1.
Map FavourHome(const Map& density, const Device& device, Motion position);

}  // namespace fovea
