#pragma once

#include "src/reframe/direction.h"
#include "src/reframe/foresight.h"
#include "src/reframe/take_search.h"

namespace fovea::reframe {

// The take's panes, with its cameras at the places that `place_of` gives.
Direction DirectionOf(const Take& take, const Rushes& rushes, const std::function<double(const Camera&)>& place_of,
                      const Remit& remit);

// Edits one shot as if many cameras had filmed it: it proposes takes, lets each camera find its path, and chooses
// among the takes. A long shot is edited a part at a time, each going on from the one before.
class ShotEditor {
 public:
  // `area` is the picture inside its bars. A crop may `start` at rest, centred where that window is.
  ShotEditor(const cv::Rect& area, const Remit& remit, const std::optional<cv::Rect>& start)
      : area_(area), remit_(remit), start_(start) {}

  // Directs the first `count` of the frames, at least one, and looks ahead at the others. They follow the frames that
  // it has directed already.
  std::vector<Direction> Direct(const std::deque<HeldFrame>& frames, size_t count);

 private:
  Rushes Film(std::span<const Moment> moments, int64_t first_tick);

  cv::Rect area_;
  Remit remit_;
  std::optional<cv::Rect> start_;
  Rushes on_screen_;  // The take of the last frame that was directed, if any.
};

}  // namespace fovea::reframe
