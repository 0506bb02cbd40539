// The edit: which take is shown at each tick.
#pragma once

#include "src/reframe/takes.h"

namespace fovea::reframe {

std::vector<Viewport> ViewportsOf(const Take& take, const Rushes& rushes, int64_t tick);

// A take for each moment: those with the greatest sum of scores, less the costs of moving and cutting, by the Viterbi
// algorithm. The cameras have been operated. If it `goes_on`, the first take is on screen before the first moment. It
// cuts only to the moments in `may_cut`.
std::vector<size_t> BestEdit(std::span<const Moment> moments, int64_t first_tick, const Rushes& rushes,
                             const Remit& remit, bool goes_on, cv::Range may_cut);

}  // namespace fovea::reframe
