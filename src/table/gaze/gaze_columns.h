// Which of a table's columns mean what, from the user's options and the preset.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "src/table/gaze/gaze_table.h"

namespace fovea {

struct EyeColumns {
  Column x, y, blink;
};

// One way to read a table. A file may have two, such as samples for videos and fixations for stills.
struct GazeColumns {
  GazePreset preset = GazePreset::kPlain;
  GazeUse use = GazeUse::kAny;

  GazeSpace space = GazeSpace::kUnstated;
  GazeUnits units = GazeUnits::kPixels;
  GazeOrigin origin = GazeOrigin::kTopLeft;
  std::vector<EyeColumns> eyes;                                     // Those that have a value are averaged.
  double position_scale = 1;                                        // From percent to fractions.
  Column picture_left, picture_top, picture_width, picture_height;  // All or none.

  Column frame, time;                                // At most one.
  Column duration, end;                              // At most one.
  std::optional<TimeUnit> time_unit, duration_unit;  // Where the table does not say.
  Column onset, time_base, message;
  bool video_frames = false;       // `frame` and `end` are Data Viewer's, which are missing outside a video.
  Column milliseconds;             // A fixation's duration, beside those.
  std::array<Column, 2> split_by;  // If set, rows with a frame here are for the reading with `video_frames` alone.

  Column observer, recording, trial, stimulus;
  std::array<Column, 2> other_stimuli;  // For a row that has no `stimulus`.
  Column valid, confidence, sensor, movement;
  bool repeats_fixations = false;  // A fixation takes many rows, which share its position and any `fixation_id`.
  Column fixation_id;
};

// The names by which the header is recognised.
std::vector<std::string> ExpectedGazeNames(const GazeFormat& format);

// One reading, or a second for stills.
absl::StatusOr<std::vector<GazeColumns>> FindGazeColumns(const TableReader& table, const GazeFormat& format);

}  // namespace fovea
