#pragma once

#include <cmath>
#include <optional>

#include "src/table/gaze/gaze_columns.h"
#include "src/table/gaze/gaze_table.h"

namespace fovea {

// Reads when a gaze table's rows start and how long they last: in the table's own unit, which Finish() converts.
class RowClock {
 public:
  // Keeps the references.
  RowClock(TableReader& table, const GazeColumns& columns, const GazeFormat& format)
      : table_(table), columns_(columns), format_(format) {}

  // These are of the reader's current row. The start is NaN if the row has none.
  double Start();
  double Length(double start);
  double InUnitOfStarts(Column column);

  // Call it for each sample: the intervals between samples tell the unit of time.
  void NoteStep(double start);

  // Sets the table's clock, and puts its rows on it.
  void Finish(const std::string& file, GazeTable& gaze) const;

 private:
  void ConvertFrames(GazeTable& gaze) const;
  void ConvertTimes(const std::string& file, GazeTable& gaze) const;

  TableReader& table_;
  const GazeColumns& columns_;
  const GazeFormat& format_;
  std::map<int, double> scales_;  // To the unit of starts, by column.
  double last_start_ = NAN;
  int64_t short_steps_ = 0;
  int64_t long_steps_ = 0;
  bool has_frame_zero_ = false;
  double frames_seen_ = 0;  // By the fixations that lie within a video, and in how many milliseconds.
  double milliseconds_seen_ = 0;
};

// EyeLink's frame numbers are whatever the experiment sent: from 1 by the maker's protocol, but often from 0. This
// makes a table's frames count from 0, and adds a note about the guess if `first_frame` is not given.
void CountFramesFromZero(GazeTable& table, bool has_frame_zero, std::optional<int> first_frame);

}  // namespace fovea
