#pragma once

#include <span>

#include "src/motion/black_bars.h"

namespace fovea::reframe {

// The bars that a run of frames agrees on. The `current` ones stay for as long as most frames allow them, so that
// neither a dark shot nor a subtitle changes the window's size.
Bars VoteOnBars(std::span<const BarReading> readings, const Bars& current, cv::Size display_size);

}  // namespace fovea::reframe
