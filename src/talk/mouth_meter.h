#pragma once

#include <optional>
#include <vector>

#include "fovea/face/face.h"
#include "src/talk/cutout.h"

namespace fovea {

// How a mouth changed between two frames, once the head's own movement is taken out. Lengths are in 1/44 of the face's
// size, and brightness is relative to the face's contrast. The first kSignedMouthCues have a direction, such as the
// jaw's drop and the growth of the dark gap between the lips. The others are amounts, at the mouth and elsewhere.
inline constexpr int kSignedMouthCues = 14, kMouthCues = 27;
using MouthCues = cv::Vec<float, kMouthCues>;

// Measures the mouth of one face from frame to frame. The cost hardly depends on the face's size. Not thread-safe.
class MouthMeter {
 public:
  static constexpr int64_t kMaxBytes = 32 << 10;

  // The change since the last call, or nothing on the first.
  std::optional<MouthCues> Measure(const Frame& frame, Detail detail, const Face& face);

 private:
  std::optional<Cutout> earlier_;
  cv::Point2f earlier_middle_;
  std::vector<float> activity_;  // For each cell of the face, a running mean of the change that no movement explains.
};

}  // namespace fovea
