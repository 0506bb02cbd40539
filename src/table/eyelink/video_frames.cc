#include "src/table/eyelink/video_frames.h"

#include <fmt/format.h>

namespace fovea {

void CountFramesFromZero(GazeTable& table, bool has_frame_zero, std::optional<int> first_frame) {
  const int first = first_frame.value_or(has_frame_zero ? 0 : 1);
  for (auto& [name, stimulus] : table.stimuli) {
    for (GazeRow& row : stimulus.rows) row.start -= first;
  }
  if (first_frame) return;
  table.note_for_videos =
      fmt::format("the tracker's frame numbers are used, and taken to count from {}, since {}", first,
                  has_frame_zero ? "there is a frame 0" : "there is no frame 0 (see GazeFormat::first_frame)");
}

}  // namespace fovea
