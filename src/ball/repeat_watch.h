#pragma once

#include <optional>
#include <span>

#include "src/ball/detect/oval.h"

namespace fovea {

enum class Showing {
  kMoved,   // A new picture, in which something has moved.
  kRepeat,  // The picture before, again.
  kStill,   // Nothing moves, so it may be either.
};

// What RepeatWatch compares: the picture at a quarter of its size, where noise and coding errors have averaged out.
cv::Mat3b RepeatThumbnail(const cv::Mat3b& bgr);

// Finds the frames that only repeat a picture, as in 30 pictures a second stored as 60. They were encoded anew and so
// differ a little: a repeat is where motion stops dead for a moment.
class RepeatWatch {
 public:
  RepeatWatch(cv::Mat3b first_thumbnail, double seconds) : latest_(std::move(first_thumbnail)), since_(seconds) {}

  // With `balls` in sight it looks only at them, since a recorded screen may have a pointer or a clock that moves on.
  Showing Judge(const cv::Mat3b& thumbnail, double seconds, std::span<const Oval> balls,
                std::optional<bool> repeat_expected);

 private:
  cv::Mat3b earlier_, latest_;  // The last two pictures that were no repeats.
  double since_;                // When the latest one came.
};

}  // namespace fovea
