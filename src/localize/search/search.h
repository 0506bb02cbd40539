// Proposing places for a point and checking the most promising.
#pragma once

#include "src/localize/search/verification.h"

namespace fovea::localize {

// Returns the best of `best` and what it finds in the whole scene. See LocateOptions::thorough.
Verdict SearchScene(const RememberedPoint& point, const Scene& scene, Verdict best, bool thorough);

// The same within about 60 pixels of `centre`, and farther for coarse detail.
Verdict SearchAround(const RememberedPoint& point, const Scene& scene, cv::Point2f centre, Verdict best);

}  // namespace fovea::localize
