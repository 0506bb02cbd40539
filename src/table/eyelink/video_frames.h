#pragma once

#include <optional>

#include "src/table/gaze/gaze_table.h"

namespace fovea {

// EyeLink's frame numbers are whatever the experiment sent: from 1 by the maker's protocol, but often from 0. This
// makes a table's count from 0, and notes the guess if the user has not said which it is.
void CountFramesFromZero(GazeTable& table, bool has_frame_zero, std::optional<int> first_frame);

}  // namespace fovea
