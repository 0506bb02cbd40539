#include "fovea/table/track_table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "fovea/base/status.h"
#include "src/table/time_units.h"

namespace fovea {
namespace {

// A spreadsheet's row of sums has its label where the tracks have their names.
bool IsLabelOfSums(std::string_view track) {
  if (track.ends_with(':')) track.remove_suffix(1);
  return std::ranges::any_of(std::array{"total", "totals", "subtotal", "grand total", "sum"}, [&](const char* label) {
    return absl::EqualsIgnoreCase({track.data(), track.size()}, label);
  });
}

// For names such as "x (mm)" and "ball_x_cm".
double MetresInUnitOf(const std::string& column) {
  std::string name = absl::AsciiStrToLower(column);
  while (!name.empty() && !absl::ascii_isalnum(name.back())) name.pop_back();
  if (name.ends_with("mm")) return 0.001;
  return name.ends_with("cm") ? 0.01 : 1;
}

}  // namespace

absl::StatusOr<TrackTable> TrackTable::OpenColumns(const std::filesystem::path& file,
                                                   const TrackTableOptions& options) {
  using Names = std::vector<std::string>;
  const auto own = [&](const std::string& name) { return options.subject + " " + name; };
  const auto axis = [&](const std::string& name) {
    return Names{own(name), name, name + " px", name + " m", name + " cm", name + " mm"};
  };
  const Names times = WithTimeUnits({"t", "time", "timestamp", "seconds"});
  const Names expected = {"track", "t", "time", "frame", "x", "y", "z", own("x"), own("y"), own("az"), own("el")};
  FOVEA_ASSIGN_OR_RETURN(TableReader reader, TableReader::Open(file, expected, options.table));
  TrackTable tracks(std::move(reader));
  const TableReader& table = tracks.table_;
  FOVEA_ASSIGN_OR_RETURN(tracks.x_, table.Find(own("az")));
  tracks.has_z_ = tracks.has_directions_ = static_cast<bool>(tracks.x_);
  if (tracks.has_directions_) {
    FOVEA_ASSIGN_OR_RETURN(tracks.y_, table.Require(Names{own("el")}, "an azimuth needs an elevation"));
    FOVEA_ASSIGN_OR_RETURN(tracks.z_, table.Find(own("dist")));
  } else {
    constexpr std::string_view kRemedy = "name the columns t, x and y, and z for positions in metres";
    FOVEA_ASSIGN_OR_RETURN(tracks.x_, table.Require(axis("x"), kRemedy));
    FOVEA_ASSIGN_OR_RETURN(tracks.y_, table.Require(axis("y"), kRemedy));
    FOVEA_ASSIGN_OR_RETURN(tracks.z_, table.Find(axis("z")));
  }
  if (options.subject == "ball") {
    FOVEA_ASSIGN_OR_RETURN(tracks.visible_, table.Find("visible"));
  }
  FOVEA_ASSIGN_OR_RETURN(tracks.track_, table.Find(Names{"track", "track id", "trial"}));
  FOVEA_ASSIGN_OR_RETURN(tracks.frame_, table.Find("frame"));
  FOVEA_ASSIGN_OR_RETURN(tracks.radius_, table.Find("radius"));
  if (options.frames_per_second > 0) {
    FOVEA_ASSIGN_OR_RETURN(tracks.time_, table.Require(Names{"frame"}, "--fps is for a table of frame numbers"));
    tracks.seconds_per_unit_ = 1 / options.frames_per_second;
    return tracks;
  }
  FOVEA_ASSIGN_OR_RETURN(tracks.time_,
                         table.Require(times, "name the column of seconds t, or give --fps for frame numbers"));
  tracks.seconds_per_unit_ =
      MicrosecondsIn(TimeUnitInName(table.Name(tracks.time_)).value_or(TimeUnit::kSeconds)) / 1e6;
  return tracks;
}

absl::StatusOr<TrackTable> TrackTable::Open(const std::filesystem::path& file, const TrackTableOptions& options) {
  FOVEA_ASSIGN_OR_RETURN(TrackTable tracks, OpenColumns(file, options));
  if (!tracks.z_ || tracks.has_directions_) return tracks;
  if (std::error_code unknown; !is_regular_file(file, unknown)) {
    return InvalidArgument("{}: a table with a z column is read twice, which a pipe cannot be; save it as a file",
                           file.native());
  }
  FOVEA_ASSIGN_OR_RETURN(TrackTable scout, OpenColumns(file, options));
  scout.has_z_ = true;
  // A few rows, since one may have lost its z alone. A z that is always 0 is a picture's.
  for (int rows = 0; rows < 100 && !tracks.has_z_;) {
    const std::optional<TrackRow> row = scout.Next();
    if (!row) break;
    tracks.has_z_ = std::abs(row->z) > 0;
    rows += std::isnan(row->x) ? 0 : 1;
  }
  if (!tracks.has_z_) return tracks;
  const auto unit = [&](Column column) { return MetresInUnitOf(tracks.table_.Name(column)); };
  tracks.scales_ = {unit(tracks.x_), unit(tracks.y_), unit(tracks.z_)};
  return tracks;
}

std::optional<TrackRow> TrackTable::Next() {
  bool more = table_.Next();
  while (more && IsLabelOfSums(table_.Text(track_))) more = table_.Next();
  if (!more) return std::nullopt;
  TrackRow row{.track = std::string(table_.Text(track_)),
               .seconds = table_.Number(time_) * seconds_per_unit_,
               .x = table_.Number(x_) * scales_[0],
               .y = table_.Number(y_) * scales_[1],
               .z = table_.Number(z_) * scales_[2],
               .radius = table_.Number(radius_) * scales_[0]};
  if (const double frame = table_.WholeNumber(frame_); std::abs(frame) < 1e15) row.frame = static_cast<int64_t>(frame);
  if (has_directions_) {
    const double azimuth = row.x * std::numbers::pi / 180;
    const double elevation = row.y * std::numbers::pi / 180;
    const double distance = z_ ? row.z : 1;
    row.x = distance * std::cos(elevation) * std::sin(azimuth);
    row.y = distance * std::cos(elevation) * std::cos(azimuth);
    row.z = distance * std::sin(elevation);
  }
  if (table_.Truth(visible_) == 0) row.x = row.y = row.z = NAN;
  if (!has_z_ && std::abs(row.z) > 0) {
    table_.Reject(z_, "but the first rows have no z; put tracks in pixels and tracks in metres in separate files");
  }
  return table_.status().ok() ? std::optional(std::move(row)) : std::nullopt;
}

}  // namespace fovea
