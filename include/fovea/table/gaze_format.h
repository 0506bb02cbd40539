// What the user says about a gaze table. Whatever is left unsaid comes from the table's header.
#pragma once

#include <optional>
#include <string>

namespace fovea {

enum class GazePreset { kAuto, kPlain, kTobii, kEyelinkSamples, kEyelinkFixations };
enum class Eye { kMean, kLeft, kRight };
enum class TimeUnit { kSeconds, kMilliseconds, kMicroseconds, kNanoseconds };

enum class OnsetRule {
  kAuto,      // The column or message that is named, or else the preset's way.
  kZero,      // Times already count from the onset.
  kFirstRow,  // Each trial's first row is at its onset.
};

// Each takes the place of the preset's own.
struct GazeColumnNames {
  std::string x, y;
  std::string frame, time;
  std::string duration, end;  // Of a fixation, in time or in frames. The end frame is part of it.
  std::string observer, stimulus, trial;
  std::string onset;    // On the clock of `time`.
  std::string message;  // Searched for GazeFormat::onset_message.
  std::string valid;    // 0, false, no or invalid marks a lost sample.
};

struct GazeFormat {
  GazePreset preset = GazePreset::kAuto;
  GazeColumnNames columns;
  Eye eye = Eye::kMean;
  std::optional<TimeUnit> time_unit;
  int first_frame = 0;
  OnsetRule onset = OnsetRule::kAuto;
  std::string onset_message;
};

}  // namespace fovea
