// The names that each kind of gaze table gives its columns.
#pragma once

#include <string>
#include <vector>

#include "fovea/table/gaze_format.h"

namespace fovea {

// Spellings of one column, the preferred one first.
using Names = std::vector<std::string>;

struct EyeNames {
  Names x, y, blink;
};

struct PresetNames {
  GazePreset preset;
  Names signature;  // A header with one of these is of this kind.
  EyeNames both, left, right;
  EyeNames on_picture;  // In fractions of the picture.
  Names frame, time, duration, end;
  Names time_base;  // Added to the time, it gives the clock that onsets are on.
  Names observer, recording, trial, stimulus;
  Names message;
  Names valid, sensor, movement;
  Names picture_left, picture_top, picture_width, picture_height;
};

// In the order in which their signatures are tried. The last has none.
const std::vector<PresetNames>& GazePresets();

}  // namespace fovea
