#include "src/table/track_table.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numbers>
#include <vector>

#include <absl/strings/match.h>

#include "fovea/base/status.h"
#include "src/table/track_unit_check.h"
#include "src/table/unit.h"

namespace fovea {
namespace {

// A spreadsheet's row of sums has its label where the tracks have their names.
bool IsLabelOfSums(std::string_view track) {
  if (track.ends_with(':')) track.remove_suffix(1);
  return std::ranges::any_of(std::array{"total", "totals", "subtotal", "grand total", "sum"}, [&](const char* label) {
    return absl::EqualsIgnoreCase({track.data(), track.size()}, label);
  });
}

using TrackNames = std::vector<std::string>;

// The last number in a name such as "frame_0012.jpg". NaN if it has none.
double NumberInFileName(std::string_view name) {
  constexpr std::string_view kDigits = "0123456789";
  name = name.substr(0, name.rfind('.'));
  name = name.substr(0, name.find_last_of(kDigits) + 1);
  name.remove_prefix(name.find_last_not_of(kDigits) + 1);
  double number = NAN;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number;
}

}  // namespace

TrackTable::TrackTable(TableReader table) : table_(std::move(table)) {}
TrackTable::TrackTable(TrackTable&&) noexcept = default;
TrackTable::~TrackTable() = default;

absl::Status TrackTable::FindPositions(const std::string& subject) {
  FOVEA_ASSIGN_OR_RETURN(x_, table_.Find(subject + " az"));
  has_z_ = has_directions_ = static_cast<bool>(x_);
  if (has_directions_) {
    FOVEA_ASSIGN_OR_RETURN(y_, table_.Require(TrackNames{subject + " el"}, "an azimuth needs an elevation"));
    FOVEA_ASSIGN_OR_RETURN(z_, table_.Find(subject + " dist"));
    return absl::OkStatus();
  }
  const auto axis = [&](const std::string& name) {
    TrackNames names;
    for (const char* ending : {"", " px", " m", " cm", " mm", " ft", " coordinate"}) {
      names.insert(names.end(), {subject + " " + name + ending, name + ending});
    }
    return names;
  };
  constexpr std::string_view kRemedy = "name the columns t, x and y, and z for positions in metres";
  FOVEA_ASSIGN_OR_RETURN(x_, table_.Require(axis("x"), kRemedy));
  FOVEA_ASSIGN_OR_RETURN(y_, table_.Require(axis("y"), kRemedy));
  FOVEA_ASSIGN_OR_RETURN(z_, table_.Find(axis("z")));
  return absl::OkStatus();
}

absl::Status TrackTable::FindClock(double frames_per_second) {
  const TrackNames frames = {"frame", "frame number", "frame no", "frame num", "frame id", "frame index", "frame idx"};
  FOVEA_ASSIGN_OR_RETURN(frame_, table_.Find(frames));
  if (!frame_) {
    FOVEA_ASSIGN_OR_RETURN(frame_file_, table_.Find("file name"));
  }
  const TrackNames times = WithTimeUnits({"t", "time", "timestamp", "seconds"});
  if (frames_per_second > 0) {
    seconds_per_unit_ = 1 / frames_per_second;
    if (frame_) return absl::OkStatus();
    FOVEA_ASSIGN_OR_RETURN(const Column time, table_.Find(times));
    if (table_.UnitOf(time).quantity == Quantity::kFrames) time_ = time;
    return time_ || frame_file_
               ? absl::OkStatus()
               : table_.Require(frames, "TrackTableOptions::frames_per_second is for a table of frame numbers")
                     .status();
  }
  FOVEA_ASSIGN_OR_RETURN(
      time_,
      table_.Require(times,
                     "name the column of seconds t, or give TrackTableOptions::frames_per_second for frame numbers"));
  const Unit unit = table_.UnitOf(time_);
  if (unit.quantity == Quantity::kFrames)
    return table_.HeaderError("the times count frames; give TrackTableOptions::frames_per_second");
  seconds_per_unit_ = unit.SizeAs(Quantity::kTime).value_or(1e6) / 1e6;
  return absl::OkStatus();
}

absl::StatusOr<TrackTable> TrackTable::OpenColumns(const std::filesystem::path& file,
                                                   const TrackTableOptions& options) {
  TrackNames expected = {"track", "t", "time", "frame", "x", "y", "z", "x coordinate", "y coordinate"};
  for (const char* name : {" x", " y", " az", " el"}) expected.push_back(options.subject + name);
  FOVEA_ASSIGN_OR_RETURN(TableReader reader, TableReader::Open(file, expected, options.table));
  TrackTable tracks(std::move(reader));
  const TableReader& table = tracks.table_;
  FOVEA_RETURN_IF_ERROR(tracks.FindPositions(options.subject));
  FOVEA_RETURN_IF_ERROR(tracks.FindClock(options.frames_per_second));
  if (options.subject == "ball") {
    const TrackNames visible = {"visible",      "visibility", "visibility class", "vis",   "is visible",
                                "ball visible", "detected",   "ball detected",    "found", "valid"};
    FOVEA_ASSIGN_OR_RETURN(tracks.visible_, table.Find(visible));
    FOVEA_ASSIGN_OR_RETURN(tracks.confidence_, table.Find(TrackNames{"confidence", "conf", "likelihood"}));
  }
  FOVEA_ASSIGN_OR_RETURN(tracks.track_, table.Find(TrackNames{"track", "track id", "trial"}));
  FOVEA_ASSIGN_OR_RETURN(tracks.radius_, table.Find("radius"));
  return tracks;
}

absl::Status TrackTable::SetAxes(bool has_z, const TrackTableOptions& options) {
  has_z_ = has_z;
  const std::array axes = {x_, y_, z_};
  for (size_t i = 0; i < (has_z ? 3 : 2); ++i) {
    const Quantity wanted = has_directions_ && i < 2 ? Quantity::kAngle : has_z ? Quantity::kLength : Quantity::kPixels;
    const Unit unit = table_.UnitOf(axes[i]);
    scales_[i] = unit.SizeAs(wanted).value_or(1);
    // Lengths in a plane are accepted as pixels, if they are as large.
    const bool fits = unit.quantity == wanted || unit.quantity == Quantity::kUnstated ||
                      (!has_z && unit.quantity == Quantity::kLength);
    if (fits || options.trust_units) continue;
    return UnitsError(fmt::format(R"("{}" is in the wrong unit; give x and y in pixels, or x, y and z as lengths)",
                                  table_.Name(axes[i])));
  }
  if (has_z)
    radius_scale_ = table_.UnitOf(radius_).SizeAs(Quantity::kLength).value_or(scales_[has_directions_ ? 2 : 0]);
  if (options.trust_units) return absl::OkStatus();
  using enum TrackUnitCheck::Space;
  unit_check_ = std::make_unique<TrackUnitCheck>(has_directions_ ? kDirections
                                                 : has_z         ? kMetres
                                                                 : kPixels,
                                                 options.subject == "ball", options.frames_per_second > 0);
  return absl::OkStatus();
}

absl::StatusOr<TrackTable> TrackTable::Open(const std::filesystem::path& file, const TrackTableOptions& options) {
  FOVEA_ASSIGN_OR_RETURN(TrackTable tracks, OpenColumns(file, options));
  std::error_code unknown;
  const bool can_reread = is_regular_file(file, unknown);
  bool has_z = tracks.has_directions_;
  if (tracks.z_ && !has_z) {
    if (!can_reread) {
      return InvalidArgument("{}: a table with a z column is read twice, which a pipe cannot be; save it as a file",
                             file.native());
    }
    FOVEA_ASSIGN_OR_RETURN(TrackTable probe, OpenColumns(file, options));
    probe.has_z_ = true;
    // A few rows, since one may have lost its z alone. A z that is always 0 is a picture's.
    for (int rows = 0; rows < 100 && !has_z;) {
      const std::optional<TrackRow> row = probe.Next();
      if (!row) break;
      has_z = std::abs(row->z) > 0;
      rows += std::isnan(row->x) ? 0 : 1;
    }
  }
  FOVEA_RETURN_IF_ERROR(tracks.SetAxes(has_z, options));
  if (!can_reread || options.trust_units) return tracks;
  // A bad row is reported when its turn comes.
  while (tracks.Next()) continue;
  if (const auto problem = tracks.unit_check_->Problem()) return tracks.UnitsError(*problem);
  FOVEA_ASSIGN_OR_RETURN(TrackTable checked, OpenColumns(file, options));
  FOVEA_RETURN_IF_ERROR(checked.SetAxes(has_z, options));
  checked.unit_check_.reset();
  return checked;
}

absl::Status TrackTable::status() const {
  FOVEA_RETURN_IF_ERROR(table_.status());
  const std::optional<std::string> problem = unit_check_ ? unit_check_->Problem() : std::nullopt;
  return problem ? UnitsError(*problem) : absl::OkStatus();
}

absl::Status TrackTable::UnitsError(std::string_view problem) const {
  return table_.HeaderError(
      fmt::format("{}. If the table is right as it is, give TrackTableOptions::trust_units", problem));
}

double TrackTable::FrameNumber() {
  return frame_file_ ? NumberInFileName(table_.Text(frame_file_)) : table_.WholeNumber(frame_);
}

// Detectors write 0, 0 or -1, -1 for a ball that they do not see. One that really is there has come from nearby.
bool TrackTable::IsPlaceholder(const TrackRow& row) {
  constexpr double kNearPixels = 50;
  if (has_z_ || std::isnan(row.x + row.y)) return false;
  const auto last = std::exchange(last_place_, std::array{row.x, row.y});
  if (row.x != row.y || (row.x != 0 && row.x != -1)) return false;
  if (!last) return row.x == -1;
  const double distance = std::hypot((*last)[0] - row.x, (*last)[1] - row.y);
  return distance == 0 || distance > kNearPixels;
}

std::optional<TrackRow> TrackTable::Next() {
  bool more = table_.Next();
  while (more && IsLabelOfSums(table_.Text(track_))) more = table_.Next();
  if (!more) return std::nullopt;
  const double frame = FrameNumber();
  TrackRow row{.track = std::string(table_.Text(track_)),
               .seconds = (time_ ? table_.Number(time_) : frame) * seconds_per_unit_,
               .x = table_.Number(x_) * scales_[0],
               .y = table_.Number(y_) * scales_[1],
               .z = table_.Number(z_) * scales_[2],
               .radius = table_.Number(radius_) * radius_scale_};
  if (std::abs(frame) < 1e15) row.frame = static_cast<int64_t>(frame);
  if (has_directions_) {
    const double azimuth = row.x * std::numbers::pi / 180;
    const double elevation = row.y * std::numbers::pi / 180;
    const double distance = z_ ? row.z : 1;
    row.x = distance * std::cos(elevation) * std::sin(azimuth);
    row.y = distance * std::cos(elevation) * std::cos(azimuth);
    row.z = distance * std::sin(elevation);
  }
  if (row.track != last_track_) last_track_ = row.track, last_place_.reset();
  if (IsPlaceholder(row) || table_.Boolean(visible_) == 0 || table_.Number(confidence_) == 0)
    row.x = row.y = row.z = NAN;
  if (!has_z_ && std::abs(row.z) > 0) {
    table_.Reject(z_, "but the first rows have no z; put tracks in pixels and tracks in metres in separate files");
  }
  if (unit_check_) unit_check_->Add(row);
  return table_.status().ok() ? std::optional(std::move(row)) : std::nullopt;
}

}  // namespace fovea
