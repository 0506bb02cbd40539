#include "src/table/gaze_columns.h"

#include <algorithm>

#include "fovea/base/status.h"
#include "src/table/gaze_presets.h"
#include "src/table/header.h"

namespace fovea {
namespace {

// Looks up columns, and keeps the first error.
class ColumnFinder {
 public:
  explicit ColumnFinder(const TableReader& table) : table_(table) {}

  Column Find(const Names& names) { return Keep(table_.Find(names)); }
  Column Require(const Names& names, std::string_view remedy) { return Keep(table_.Require(names, remedy)); }

  // The column that the user names with --ROLE-column, which must exist, or else the preset's, which need not.
  Column Choose(std::string_view role, const std::string& given, const Names& usual) {
    return given.empty() ? Find(usual) : Require({given}, fmt::format("correct --{}-column", role));
  }

  EyeColumns Find(const EyeNames& eye) {
    const EyeColumns columns{Find(eye.x), Find(eye.y), Find(eye.blink)};
    return columns.x && columns.y ? columns : EyeColumns{};
  }

  bool HasUnit(Column column, std::string_view unit) const { return NameKey(table_.Name(column)).ends_with(unit); }

  const absl::Status& status() const { return status_; }

 private:
  Column Keep(const absl::StatusOr<Column>& column) {
    status_.Update(column.status());
    return column.value_or(Column{});
  }

  const TableReader& table_;
  absl::Status status_;
};

const PresetNames& ChoosePreset(ColumnFinder& finder, GazePreset wanted) {
  for (const PresetNames& names : GazePresets()) {
    if (wanted == GazePreset::kAuto ? static_cast<bool>(finder.Find(names.signature)) : wanted == names.preset) {
      return names;
    }
  }
  return GazePresets().back();
}

std::vector<EyeColumns> FindEyes(ColumnFinder& finder, const PresetNames& names, const GazeFormat& format) {
  const GazeColumnNames& given = format.columns;
  const EyeNames* eye = &names.both;
  if (format.eye != Eye::kMean && !names.left.x.empty()) eye = format.eye == Eye::kLeft ? &names.left : &names.right;
  if (eye == &names.both && given.x.empty() && given.y.empty()) {
    // Pro Lab's own mean follows the eye selection of its gaze filter. Data Viewer flags blinks eye by eye.
    if (const EyeColumns both = finder.Find(names.both); both.x && names.left.blink.empty()) return {both};
    std::vector<EyeColumns> eyes = {finder.Find(names.left), finder.Find(names.right)};
    std::erase_if(eyes, [](const EyeColumns& columns) { return !columns.x; });
    if (!eyes.empty()) return eyes;
    if (const EyeColumns on_picture = finder.Find(names.on_picture); on_picture.x) return {on_picture};
  }
  return {{finder.Require(given.x.empty() ? eye->x : Names{given.x}, "name the gaze's x with --x-column"),
           finder.Require(given.y.empty() ? eye->y : Names{given.y}, "name the gaze's y with --y-column"),
           finder.Find(eye->blink)}};
}

// Pro Lab says where the picture was in two ways. Its fractions are empty off the picture, just as for a lost eye, so
// they come second.
void FindTobiiPicture(ColumnFinder& finder, const PresetNames& names, const GazeFormat& format, GazeColumns& columns) {
  const Column x = columns.eyes.front().x;
  if (x && finder.HasUnit(x, "mcsnorm")) {
    columns.space = GazeSpace::kPictureFractions;
  } else if (x && finder.HasUnit(x, "mcspx")) {
    columns.space = GazeSpace::kUnstated;
  } else if (finder.Find(names.picture_left) && finder.Find(names.picture_top) && finder.Find(names.picture_width) &&
             finder.Find(names.picture_height)) {
    columns.picture_left = finder.Find(names.picture_left);
    columns.picture_top = finder.Find(names.picture_top);
    columns.picture_width = finder.Find(names.picture_width);
    columns.picture_height = finder.Find(names.picture_height);
    columns.space = GazeSpace::kPictureFractions;
  } else if (const EyeColumns on_picture = finder.Find(names.on_picture);
             on_picture.x && format.eye == Eye::kMean && format.columns.x.empty()) {
    columns.eyes = {on_picture};
    columns.space = GazeSpace::kPictureFractions;
  }
}

void FindTiming(ColumnFinder& finder, const PresetNames& names, const GazeFormat& format, GazeColumns& columns) {
  const GazeColumnNames& given = format.columns;
  if (given.time.empty()) columns.frame = finder.Choose("frame", given.frame, names.frame);
  if (!columns.frame) columns.time = finder.Choose("time", given.time, names.time);
  // Beside frames, the usual durations are times, and are of no use.
  if (given.end.empty()) {
    columns.duration = finder.Choose("duration", given.duration, columns.frame ? Names{} : names.duration);
  }
  if (!columns.duration) columns.end = finder.Choose("end", given.end, columns.frame ? Names{} : names.end);

  columns.onset = finder.Choose("onset", given.onset, {});
  if (columns.onset && given.time.empty() && !columns.frame && !names.time_base.empty()) {
    columns.time_base = finder.Require(names.time_base, "add it to the report: it ties fixations to the onset's clock");
  }
  columns.message = finder.Choose("message", given.message, names.message);
  if (!format.onset_message.empty() && !columns.message) {
    finder.Require(names.message.empty() ? Names{"message"} : names.message,
                   "name the column that holds --onset-message with --message-column, or give --onset-column");
  }
}

}  // namespace

std::vector<std::string> ExpectedGazeNames(const GazeFormat& format) {
  const GazeColumnNames& given = format.columns;
  Names expected = {given.x, given.y, given.frame, given.time, given.observer, given.stimulus};
  for (const PresetNames& preset : GazePresets()) {
    for (const Names* names : {&preset.signature, &preset.both.x, &preset.both.y, &preset.left.x, &preset.right.x,
                               &preset.frame, &preset.time, &preset.observer, &preset.stimulus}) {
      expected.insert(expected.end(), names->begin(), names->end());
    }
  }
  return expected;
}

absl::StatusOr<GazeColumns> FindGazeColumns(const TableReader& table, const GazeFormat& format) {
  ColumnFinder finder(table);
  const PresetNames& names = ChoosePreset(finder, format.preset);
  const GazeColumnNames& given = format.columns;
  GazeColumns columns{.preset = names.preset, .eyes = FindEyes(finder, names, format)};
  FindTiming(finder, names, format, columns);
  columns.observer = finder.Choose("observer", given.observer, names.observer);
  columns.recording = finder.Find(names.recording);
  columns.trial = finder.Choose("trial", given.trial, names.trial);
  columns.stimulus = finder.Choose("stimulus", given.stimulus, names.stimulus);
  columns.valid = finder.Choose("valid", given.valid, names.valid);
  columns.sensor = finder.Find(names.sensor);
  columns.movement = finder.Find(names.movement);

  if (names.preset != GazePreset::kPlain) {
    columns.space = GazeSpace::kScreenPixels;
  } else if (!columns.frame && !columns.time && finder.Find(Names{"image"})) {
    columns.space = GazeSpace::kPixelCentres;
  }
  if (names.preset == GazePreset::kTobii) FindTobiiPicture(finder, names, format, columns);
  FOVEA_RETURN_IF_ERROR(finder.status());
  const Column x = columns.eyes.front().x;
  if (const std::string unit = NameKey(table.Name(x).substr(WithoutUnit(table.Name(x)).size()));
      format.columns.x.empty() && (unit.ends_with("mm") || unit.ends_with("cm") || unit.starts_with("deg"))) {
    return table.HeaderError(
        fmt::format(R"("{}" is not in pixels or fractions; export the gaze in pixels)", table.Name(x)));
  }
  return columns;
}

}  // namespace fovea
