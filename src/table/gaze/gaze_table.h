// A gaze table, split by stimulus and aligned to onsets. It knows nothing of the pictures yet.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "src/table/csv/table_reader.h"
#include "src/table/gaze/gaze_format.h"

namespace fovea {

enum class GazeClock { kNone, kFrames, kMicroseconds };

// What x and y measure, as far as the table itself says.
enum class GazeSpace {
  kUnstated,
  kPixelCentres,             // The layout of fixations on stills: whole numbers are the centres of pixels.
  kScreenPixels,             // From the screen's top-left corner.
  kPictureFractions,         // From the picture's top-left corner.
  kPicturePixels,            // The same in pixels of the screen, on which the picture was shown pixel for pixel.
  kPixelsFromPictureCentre,  // Likewise, and with y downwards.
};

// The media that one reading of a file is for.
enum class GazeUse {
  kAny,
  kVideos,
  kStills,
  kOutsideVideos,  // Stills. For a video, these are the rows from when it was not playing.
};

struct ScreenSize {
  int width = 0;
  int height = 0;
};

struct GazeRow {
  double start = 0;  // From the stimulus's onset, on the table's clock.
  float length = 0;  // On the same clock. 0 for a sample.
  float x = 0;
  float y = 0;
  int observer = 0;
};

struct StimulusGaze {
  std::vector<GazeRow> rows;
  int64_t lost = 0;
  int64_t outside_time = 0;
  absl::Status onset_status;  // An error if a trial has no onset. It matters only if the stimulus is used.
};

struct GazeTable {
  GazeUse use = GazeUse::kAny;
  GazeClock clock = GazeClock::kNone;
  double time_unit = 0;  // What the times were read as, in microseconds. 0 if there is no choice.
  GazeSpace space = GazeSpace::kUnstated;
  // These three are what the table states or implies. The user's options override them.
  GazeUnits units = GazeUnits::kPixels;
  GazeOrigin origin = GazeOrigin::kTopLeft;
  std::optional<ScreenSize> screen;
  bool fixations = false;
  absl::Status timing_status;   // Why the rows cannot be put on a video's frames. They may still serve for stills.
  bool onsets_assumed = false;  // Nothing said where the times count from.
  std::string note, note_for_videos, note_for_stills;  // What was guessed or assumed, for the user. May be empty.

  // By name. A table without a column for it has one stimulus, with an empty name.
  std::map<std::string, StimulusGaze, std::less<>> stimuli;
  std::string unused_stimulus_column;  // Without a column for the stimulus: one that names several media files.
  bool several_trials = false;         // Of one observer.
  int64_t between_stimuli = 0;         // Rows that name no stimulus.
};

// Numbers observers from 0, in order of appearance. Tables that share it agree on the numbers.
using ObserverNumbers = std::map<std::string, int, std::less<>>;

// At least one. There are several where a file is read in several ways: as samples and as fixations, or by frames while
// a video plays and else by time. A file without a column for the observer is one observer's.
absl::StatusOr<std::vector<GazeTable>> ReadGazeTables(const std::filesystem::path& file, const GazeFormat& format,
                                                      const TableOptions& options, ObserverNumbers& observers);

}  // namespace fovea
