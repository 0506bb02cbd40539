// The user's options for reading a gaze table. Whatever is left unset comes from the table's header.
#pragma once

#include <optional>
#include <string>

namespace fovea {

enum class GazePreset {
  kAuto,
  kPlain,
  kTobii,
  kEyelinkSamples,
  kEyelinkFixations,
  kEyelinkAsc,
  kSmi,
  kPupil,
  kPupilSurface
};
enum class Eye { kMean, kLeft, kRight };
enum class TimeUnit { kSeconds, kMilliseconds, kMicroseconds, kNanoseconds };
enum class GazeUnits { kPixels, kFractions };
enum class GazeOrigin { kTopLeft, kBottomLeft, kCentre };  // From the last two, y counts upwards.

// What to take of an export that has both. By default a video gets the samples, and a still the fixations.
enum class GazeRows { kAuto, kSamples, kFixations };

enum class OnsetRule {
  kAuto,      // The column or message that is named, or else the preset's way.
  kZero,      // Times already count from the onset.
  kFirstRow,  // Each trial's first row is at its onset.
};

// Each overrides the preset's name.
struct GazeColumnNames {
  std::string x, y;
  std::string frame, time;
  std::string duration, end;  // Of a fixation, in time or in frames. The end frame is part of it.
  std::string observer, stimulus, trial;
  std::string onset;    // On the clock of `time`.
  std::string message;  // Searched for GazeFormat::onset_message.
  std::string valid;    // 0, false, no, invalid or a low confidence marks a lost sample.
};

struct GazeFormat {
  GazePreset preset = GazePreset::kAuto;
  GazeColumnNames columns;
  Eye eye = Eye::kMean;
  std::optional<TimeUnit> time_unit;
  std::optional<int> first_frame;  // By default 0, but EyeLink's frames may count from 1.
  OnsetRule onset = OnsetRule::kAuto;
  std::string onset_message;
  GazeRows rows = GazeRows::kAuto;
  double min_confidence = 0.6;    // A row with less is lost.
  bool ignore_placement = false;  // Leave positions on the screen, wherever messages say that the picture was.
};

}  // namespace fovea
