// The names that each kind of gaze table gives its columns.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "src/table/csv/header.h"
#include "src/table/gaze/gaze_format.h"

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
  EyeNames fixation;    // Repeated on each sample of a fixation.
  GazeUnits units = GazeUnits::kPixels;
  GazeOrigin origin = GazeOrigin::kTopLeft;
  Names frame, end_frame, time, duration, end;
  std::optional<TimeUnit> time_unit, duration_unit;
  Names time_base;  // Added to the time, it gives the clock that onsets are on.
  Names observer, recording, trial, stimulus;
  Names video, video_at_end;  // What was playing.
  Names message;
  Names valid, confidence, sensor, movement, fixation_id;
  Names picture_left, picture_top, picture_width, picture_height;
};

Names UsualStimulusNames();

// In the order in which their signatures are tried. The last has none.
const std::vector<PresetNames>& GazePresets();

// Whether a cell or a message ends like the name of a video or a still.
inline bool EndsLikeMediaFile(std::string_view text) {
  constexpr std::array kEndings = {"mp4", "mov",  "avi", "mkv", "webm", "wmv", "xvd",  "mpg", "m4v",
                                   "jpg", "jpeg", "png", "bmp", "gif",  "tif", "tiff", "webp"};
  return std::ranges::count(kEndings, NameKey(text.substr(std::min(text.rfind('.'), text.size())))) > 0;
}

}  // namespace fovea
