#include "src/table/gaze/gaze_columns.h"

#include <algorithm>
#include <utility>

#include "fovea/base/status.h"
#include "src/table/csv/header.h"
#include "src/table/gaze/gaze_presets.h"

namespace fovea {
namespace {

// Looks up columns, and keeps the first error.
class ColumnFinder {
 public:
  explicit ColumnFinder(const TableReader& table) : table_(table) {}

  Column Find(const Names& names) { return Keep(table_.Find(names)); }
  Column Require(const Names& names, std::string_view remedy) { return Keep(table_.Require(names, remedy)); }

  // The column that the user names for `role`, which must exist, or else the preset's, which need not.
  Column Choose(std::string_view role, const std::string& given, const Names& usual) {
    return given.empty() ? Find(usual) : Require({given}, fmt::format("correct GazeColumnNames::{}", role));
  }

  EyeColumns Find(const EyeNames& eye) {
    const EyeColumns columns{Find(eye.x), Find(eye.y), Find(eye.blink)};
    return columns.x && columns.y ? columns : EyeColumns{};
  }

  bool HasUnit(Column column, std::string_view unit) const {
    return column && NameKey(table_.Name(column)).ends_with(unit);
  }
  bool Is(Column column, const Names& names) { return column && column.index == Find(names).index; }

  const TableReader& table() const { return table_; }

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
    for (const EyeNames* other : {&names.both, &names.on_picture, &names.fixation}) {
      if (const EyeColumns columns = finder.Find(*other); columns.x) return {columns};
    }
  }
  return {{finder.Require(given.x.empty() ? eye->x : Names{given.x}, "name the gaze's x with GazeColumnNames::x"),
           finder.Require(given.y.empty() ? eye->y : Names{given.y}, "name the gaze's y with GazeColumnNames::y"),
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
             on_picture.x && format.eye == Eye::kMean && format.columns.x.empty() && !finder.Is(x, names.fixation.x)) {
    columns.eyes = {on_picture};
    columns.space = GazeSpace::kPictureFractions;
  }
}

void FindTiming(ColumnFinder& finder, const PresetNames& names, const GazeFormat& format, GazeColumns& columns) {
  const GazeColumnNames& given = format.columns;
  if (given.time.empty()) columns.frame = finder.Choose("frame", given.frame, names.frame);
  if (!columns.frame) columns.time = finder.Choose("time", given.time, names.time);
  if (!format.time_unit && finder.table().UnitOf(columns.time).quantity == Quantity::kFrames)
    std::swap(columns.frame, columns.time);
  if (finder.Is(columns.time, names.time) || !names.time_base.empty() || names.preset == GazePreset::kEyelinkSamples) {
    columns.time_unit = names.time_unit, columns.duration_unit = names.duration_unit;
  }
  // Beside frames, the usual durations are times, and are of no use.
  if (given.end.empty()) {
    columns.duration = finder.Choose("duration", given.duration, columns.frame ? Names{} : names.duration);
  }
  if (!columns.duration) columns.end = finder.Choose("end", given.end, columns.frame ? names.end_frame : names.end);

  columns.onset = finder.Choose("onset", given.onset, {});
  if (columns.onset && given.time.empty() && !columns.frame && !names.time_base.empty()) {
    columns.time_base = finder.Require(names.time_base, "add it to the report: it ties fixations to the onset's clock");
  }
  columns.message = finder.Choose("message", given.message, names.message);
  if (!format.onset_message.empty() && !columns.message && names.preset != GazePreset::kSmi) {
    finder.Require(names.message.empty() ? Names{"message"} : names.message,
                   "name the column that holds GazeFormat::onset_message with GazeColumnNames::message, or give "
                   "GazeColumnNames::onset");
  }
}

// Data Viewer has the frames of a video only if the experiment marked them, and only while the video played.
std::vector<GazeColumns> EyelinkReadings(ColumnFinder& finder, const PresetNames& names, const GazeFormat& format,
                                         GazeColumns columns) {
  const GazeColumnNames& given = format.columns;
  const Column video = finder.Find(names.video), video_at_end = finder.Find(names.video_at_end);
  GazeColumns by_time = columns;
  PresetNames without_frames = names;
  without_frames.frame = {};
  FindTiming(finder, without_frames, format, by_time);
  FindTiming(finder, names, format, columns);
  const bool times_asked = !(given.time + given.duration + given.end + given.onset + format.onset_message).empty();
  if (!finder.Is(columns.frame, names.frame) || (times_asked && given.frame.empty())) {
    if (!by_time.stimulus) by_time.stimulus = video, by_time.other_stimuli = {video_at_end};
    return {by_time};
  }
  columns.video_frames = true;
  columns.milliseconds = finder.Find(names.duration);
  if (video && given.stimulus.empty()) columns.other_stimuli = {video_at_end, std::exchange(columns.stimulus, video)};
  if (finder.Is(columns.stimulus, names.video)) columns.other_stimuli[0] = video_at_end;
  if (!given.frame.empty()) return {columns};
  columns.split_by = by_time.split_by = {columns.frame, columns.end};
  by_time.use = GazeUse::kOutsideVideos;
  return {columns, by_time};
}

// Pro Lab writes a fixation's place and duration on each of its samples.
std::vector<GazeColumns> TobiiReadings(ColumnFinder& finder, const PresetNames& names, const GazeFormat& format,
                                       GazeColumns samples) {
  const auto is_fixation = [&](Column column) {
    return column && NameKey(finder.table().Name(column)).starts_with("fixation");
  };
  GazeColumns fixations = samples;
  fixations.repeats_fixations = true;
  fixations.fixation_id = finder.Find(names.fixation_id);
  fixations.duration = fixations.end = {};  // They are for the whole fixation, and a stimulus may get only a part.
  if (is_fixation(samples.eyes.front().x)) return {fixations};

  // The fixations' columns must be in the samples' coordinate system.
  const Column x = samples.eyes.front().x;
  fixations.eyes = {finder.Find(names.fixation)};
  const Column found = fixations.eyes.front().x;
  if (finder.HasUnit(found, "mcsnorm") || finder.HasUnit(found, "mcspx")) fixations.eyes = {{}};
  for (const std::string unit : {"mcsnorm", "mcspx"}) {
    if (finder.HasUnit(x, unit))
      fixations.eyes = {finder.Find(EyeNames{{"Fixation point X " + unit}, {"Fixation point Y " + unit}})};
  }
  const bool asked = format.rows == GazeRows::kFixations || samples.duration;
  const bool samples_asked = format.rows == GazeRows::kSamples || format.eye != Eye::kMean || !format.columns.x.empty();
  if (!fixations.eyes.front().x || (samples_asked && !asked)) {
    samples.duration = {};
    return {samples};
  }
  if (asked) return {fixations};
  samples.use = GazeUse::kVideos, fixations.use = GazeUse::kStills;
  return {samples, fixations};
}

absl::Status SetPositionUnit(ColumnFinder& finder, const PresetNames& names, const GazeFormat& format,
                             GazeColumns& columns) {
  const TableReader& table = finder.table();
  const Column x = columns.eyes.front().x;
  if (finder.Is(x, names.both.x)) columns.units = names.units, columns.origin = names.origin;
  if (names.preset == GazePreset::kPupil && finder.Find(Names{"eye_id"})) {
    return table.HeaderError(
        "these are the pupils' places in the eye cameras; give gaze_positions.csv or fixations.csv");
  }
  const Unit unit = table.UnitOf(x);
  if (unit.quantity == Quantity::kFraction) columns.units = GazeUnits::kFractions, columns.position_scale = unit.size;
  // A length can be placed, if the user gives the screen and the picture's place in the same unit.
  if (unit.quantity != Quantity::kAngle && (unit.quantity != Quantity::kLength || !format.columns.x.empty())) {
    return absl::OkStatus();
  }
  return table.HeaderError(
      fmt::format(R"("{}" is not in pixels or fractions; export the gaze in pixels)", table.Name(x)));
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

absl::StatusOr<std::vector<GazeColumns>> FindGazeColumns(const TableReader& table, const GazeFormat& format) {
  ColumnFinder finder(table);
  const PresetNames& names = ChoosePreset(finder, format.preset);
  const GazeColumnNames& given = format.columns;
  GazeColumns columns{.preset = names.preset, .eyes = FindEyes(finder, names, format)};
  columns.observer = finder.Choose("observer", given.observer, names.observer);
  columns.recording = finder.Find(names.recording);
  columns.trial = finder.Choose("trial", given.trial, names.trial);
  columns.stimulus = finder.Choose("stimulus", given.stimulus, names.stimulus);
  columns.valid = finder.Choose("valid", given.valid, names.valid);
  columns.confidence = finder.Find(names.confidence);
  columns.sensor = finder.Find(names.sensor);
  columns.movement = finder.Find(names.movement);
  FOVEA_RETURN_IF_ERROR(finder.status());

  std::vector<GazeColumns> readings;
  if (names.preset == GazePreset::kEyelinkSamples || names.preset == GazePreset::kEyelinkFixations) {
    columns.space = GazeSpace::kScreenPixels;
    readings = EyelinkReadings(finder, names, format, columns);
  } else if (names.preset == GazePreset::kTobii) {
    columns.space = GazeSpace::kScreenPixels;
    FindTiming(finder, names, format, columns);
    FindTobiiPicture(finder, names, format, columns);
    readings = TobiiReadings(finder, names, format, columns);
  } else {
    FindTiming(finder, names, format, columns);
    if (names.preset == GazePreset::kSmi) columns.space = GazeSpace::kScreenPixels;
    if (names.preset == GazePreset::kPlain && !columns.frame && !columns.time && finder.Find(Names{"image"})) {
      columns.space = GazeSpace::kPixelCentres;
    }
    columns.fixation_id = finder.Find(names.fixation_id);
    columns.repeats_fixations = static_cast<bool>(columns.fixation_id);
    readings = {columns};
  }
  for (GazeColumns& reading : readings) FOVEA_RETURN_IF_ERROR(SetPositionUnit(finder, names, format, reading));
  FOVEA_RETURN_IF_ERROR(finder.status());
  return readings;
}

}  // namespace fovea
