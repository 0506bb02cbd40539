#pragma once

#include <atomic>

#include "client/cli/datasets/dataset.h"
#include "src/table/gaze/gaze_table.h"

namespace fovea {

// An item's gaze, checked and on its picture: x and y are those of a GazePoint.
struct ItemGaze {
  GazeClock clock = GazeClock::kNone;
  std::vector<GazeRow> rows;
};

// Gives each of the item's pictures the rows that overlap its time on the screen. With `check_length`, rows that do not
// fit the number of frames are an error at the end. `past_the_end` is then set to the number of rows that no picture
// got.
absl::StatusOr<std::unique_ptr<WatchedReader>> Watch(const DatasetItem& item, ItemGaze gaze,
                                                     const ReaderOptions& options, bool check_length,
                                                     std::atomic<int64_t>& past_the_end);

}  // namespace fovea
