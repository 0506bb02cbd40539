// The text that EyeLink's edf2asc writes. Times are in milliseconds, and positions in pixels of the screen.
#pragma once

#include <filesystem>
#include <limits>
#include <string>
#include <vector>

#include "src/table/gaze/gaze_table.h"

namespace fovea {

// A sample, or a fixation. x is NaN if the eyes were lost.
struct AscGaze {
  double start = 0;
  float length = 0;
  float x = 0;
  float y = 0;
};

struct AscMessage {
  double time = 0;  // Corrected by the offset that the message may begin with.
  std::string text;
};

struct AscTrial {
  int64_t line = 0;                                        // Where it begins.
  double start = std::numeric_limits<double>::infinity();  // Of what was recorded in it.
  double end = -std::numeric_limits<double>::infinity();
  std::vector<AscMessage> messages;  // Also those just before and after the recording.
};

struct AscFile {
  std::vector<AscGaze> samples, fixations;  // In order of time.
  std::vector<AscTrial> trials;
  std::optional<ScreenSize> screen;
};

// Of a binocular recording it gives `eye`, or the mean of the eyes that are open.
absl::StatusOr<AscFile> ReadAscFile(const std::filesystem::path& file, Eye eye, const TableOptions& options);

// Takes the next word off `text`. Empty at its end.
std::string_view TakeWord(std::string_view& text);

// NaN for a word that is no number, such as the "." of a lost eye.
double AscNumber(std::string_view word);

// ReadGazeTables() for what EyeLink's edf2asc writes. The file is one observer's.
absl::StatusOr<std::vector<GazeTable>> ReadAscTables(const std::filesystem::path& file, const GazeFormat& format,
                                                     const TableOptions& options, ObserverNumbers& observers);

}  // namespace fovea
