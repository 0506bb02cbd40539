#pragma once

#include <span>

#include "fovea/motion/black_bars.h"

namespace fovea::reframe {

// The bars that a run of frames agrees on. The `current` ones stay for as long as most frames allow them, so that
// neither a dark shot nor a subtitle changes the window's size.
cv::Size VoteOnBars(std::span<const BarReading> readings, cv::Size current, cv::Size display_size);

}  // namespace fovea::reframe
