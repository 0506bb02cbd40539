#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "src/table/csv/table_reader.h"

namespace fovea {

struct TrackRow {
  std::string track;  // Empty in a table without that column.
  std::optional<int64_t> frame;
  double seconds = 0;  // This and the rest are NaN where the cell is empty.
  double x = 0, y = 0, z = 0;
  double radius = 0;
};

struct TrackTableOptions {
  TableOptions table;
  double frames_per_second = 0;  // For a table that has frame numbers and no times.
  std::string subject = "ball";  // Columns such as ball_x come before plain x.
  bool trust_units = false;      // Accept times and positions that seem to be in other units.
};

class TrackUnitCheck;

// Streams the rows of a table of measured positions: `t,x,y`, and optionally `track,z,frame,radius,visible`.
// Directions from an eye, `ball_az,ball_el,ball_dist`, may stand for the positions: they become metres, with x to the
// right, y ahead and z up.
class TrackTable {
 public:
  // The first rows that have a position decide whether there are three axes. A regular file is read through once first,
  // and is InvalidArgument if its times or positions are clearly in other units.
  static absl::StatusOr<TrackTable> Open(const std::filesystem::path& file, const TrackTableOptions& options);
  TrackTable(TrackTable&&) noexcept;
  ~TrackTable();

  bool has_z() const { return has_z_; }
  bool has_directions() const { return has_directions_; }

  // Empty at the end and after an error, so check status() then.
  std::optional<TrackRow> Next();

  // A pipe cannot be read beforehand, so for a pipe this also checks the units of the rows so far.
  absl::Status status() const;

  // For other columns of the current row.
  TableReader& reader() { return table_; }

 private:
  explicit TrackTable(TableReader table);
  static absl::StatusOr<TrackTable> OpenColumns(const std::filesystem::path& file, const TrackTableOptions& options);
  absl::Status FindPositions(const std::string& subject);
  absl::Status FindClock(double frames_per_second);
  absl::Status SetAxes(bool has_z, const TrackTableOptions& options);
  double FrameNumber();
  bool IsPlaceholder(const TrackRow& row);
  absl::Status UnitsError(std::string_view problem) const;

  TableReader table_;
  Column track_, frame_, frame_file_, time_, x_, y_, z_, radius_, visible_, confidence_;
  double seconds_per_unit_ = 1;               // Of `time_` or, without that, of a frame.
  std::array<double, 3> scales_ = {1, 1, 1};  // From each axis' unit to metres or degrees.
  double radius_scale_ = 1;
  bool has_z_ = false;
  bool has_directions_ = false;  // Then x_, y_ and z_ are azimuth, elevation and distance.
  std::string last_track_;
  std::optional<std::array<double, 2>> last_place_;
  std::unique_ptr<TrackUnitCheck> unit_check_;
};

}  // namespace fovea
