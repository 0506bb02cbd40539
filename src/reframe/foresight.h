// From the frames of a shot to its moments, with what only later frames can tell.
#pragma once

#include <deque>

#include "src/reframe/moment.h"

namespace fovea::reframe {

struct HeldFrame {
  std::optional<CropScene> scene;  // Nothing if it has no picture.
  double tick;                     // When it is shown, on the shot's clock.
  double weight;                   // How much it counts, up to 1.
};

// One moment for each tick from `first_tick` to `last_tick`. A face is there also while it is hidden and before it is
// found, talk counts from a little before it starts, and text from a little before it is found.
std::vector<Moment> MomentsOf(const std::deque<HeldFrame>& frames, int64_t first_tick, int64_t last_tick,
                              const cv::Rect& area, const Remit& remit);

}  // namespace fovea::reframe
