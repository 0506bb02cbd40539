// Which of a table's columns mean what, from the user's word and the preset's.
#pragma once

#include <string>
#include <vector>

#include "fovea/table/gaze_table.h"

namespace fovea {

struct EyeColumns {
  Column x, y, blink;
};

struct GazeColumns {
  GazePreset preset = GazePreset::kPlain;
  GazeSpace space = GazeSpace::kUnstated;
  std::vector<EyeColumns> eyes;                                     // Those that have a value are averaged.
  Column picture_left, picture_top, picture_width, picture_height;  // All or none.
  Column frame, time;                                               // At most one.
  Column duration, end;                                             // At most one.
  Column onset, time_base, message;
  Column observer, recording, trial, stimulus;
  Column valid, sensor, movement;
};

// The names by which the header is recognised.
std::vector<std::string> ExpectedGazeNames(const GazeFormat& format);

absl::StatusOr<GazeColumns> FindGazeColumns(const TableReader& table, const GazeFormat& format);

}  // namespace fovea
