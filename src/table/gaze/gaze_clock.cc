#include "src/table/gaze/gaze_clock.h"

#include <utility>

#include <fmt/format.h>

#include "fovea/base/status.h"
#include "src/table/unit.h"

namespace fovea {
namespace {

// Before any frame's number, whether those count from 0 or from 1.
constexpr double kBeforeTheVideo = -1;

}  // namespace

double RowClock::Start() {
  if (!columns_.frame) return table_.Number(columns_.time);
  const double frame = table_.WholeNumber(columns_.frame);
  if (!columns_.video_frames) return frame;
  const double last = table_.WholeNumber(columns_.end);
  has_frame_zero_ |= frame == 0 || last == 0;
  return std::isnan(frame) && !std::isnan(last) ? kBeforeTheVideo : frame;
}

double RowClock::InUnitOfStarts(Column column) {
  const auto [scale, added] = scales_.try_emplace(column.index, 1);
  if (added) {
    const auto own = table_.UnitOf(column).SizeAs(Quantity::kTime);
    const auto of_starts = format_.time_unit ? std::nullopt : table_.UnitOf(columns_.time).SizeAs(Quantity::kTime);
    if (own && of_starts) scale->second = *own / *of_starts;
  }
  return table_.Number(column) * scale->second;
}

double RowClock::Length(double start) {
  double length = table_.Number(columns_.duration);
  if (columns_.end && columns_.frame) length = table_.Number(columns_.end) - start + 1;
  if (columns_.end && columns_.time) length = InUnitOfStarts(columns_.end) - start;
  if (length < 0) {
    table_.Reject(columns_.duration ? columns_.duration : columns_.end,
                  "so the fixation ends before it starts; check that this is the right column");
  }
  if (columns_.video_frames && columns_.end) {
    const double milliseconds = table_.Number(columns_.milliseconds);
    // A fixation that outlasts the video has no last frame. Its negated duration is kept until the frame rate is known.
    if (std::isnan(length)) return milliseconds > 0 ? -std::min(milliseconds, 1e9) : 1;
    if (start != kBeforeTheVideo && milliseconds > 0) frames_seen_ += length - 1, milliseconds_seen_ += milliseconds;
  }
  return length > 0 ? std::min(length, 1e18) : 0;
}

// Trackers take 30 to 2,000 samples a second, so the usual step is under 40 ms and at least 500 us.
void RowClock::NoteStep(double start) {
  const double step = start - std::exchange(last_start_, start);
  if (step > 0) ++(step < 200 ? short_steps_ : long_steps_);
}

void RowClock::Finish(const std::string& file, GazeTable& gaze) const {
  if (columns_.frame) return ConvertFrames(gaze);
  if (columns_.time) return ConvertTimes(file, gaze);
  gaze.timing_status = InvalidArgument(
      "{}: a video needs each row's frame or time; give GazeColumnNames::frame or GazeColumnNames::time", file);
}

void RowClock::ConvertFrames(GazeTable& gaze) const {
  gaze.clock = GazeClock::kFrames;
  if (!columns_.video_frames) return;
  const double rate = milliseconds_seen_ > 0 ? frames_seen_ / milliseconds_seen_ : 0;
  for (auto& [name, stimulus] : gaze.stimuli) {
    for (GazeRow& row : stimulus.rows) {
      if (row.length < 0) row.length = static_cast<float>(1 + std::round(-row.length * rate));
    }
  }
  CountFramesFromZero(gaze, has_frame_zero_, format_.first_frame);
}

void RowClock::ConvertTimes(const std::string& file, GazeTable& gaze) const {
  std::optional<double> unit = table_.UnitOf(columns_.time).SizeAs(Quantity::kTime);
  if (format_.time_unit) unit = MicrosecondsIn(*format_.time_unit);
  if (!unit && columns_.preset == GazePreset::kTobii) {
    unit = long_steps_ > short_steps_ ? 1 : 1e3;
    gaze.note_for_videos =
        fmt::format(R"("{}" is taken to be in {}, judging by the steps between samples (see GazeFormat::time_unit))",
                    table_.Name(columns_.time), *unit == 1 ? "microseconds" : "milliseconds");
  }
  if (!unit && columns_.time_unit) unit = MicrosecondsIn(*columns_.time_unit);
  if (!unit) {
    gaze.timing_status =
        InvalidArgument(R"({}: the unit of "{}" is unknown; give GazeFormat::time_unit s, ms, us or ns)", file,
                        table_.Name(columns_.time));
  }
  gaze.clock = GazeClock::kMicroseconds;
  gaze.time_unit = unit.value_or(1e6);  // For a still, only the sign matters.
  const double usual =
      columns_.duration && columns_.duration_unit ? MicrosecondsIn(*columns_.duration_unit) : gaze.time_unit;
  const double of_lengths = table_.UnitOf(columns_.duration).SizeAs(Quantity::kTime).value_or(usual);
  for (auto& [name, stimulus] : gaze.stimuli) {
    for (GazeRow& row : stimulus.rows) {
      row.start = std::round(row.start * gaze.time_unit);
      row.length = static_cast<float>(std::round(row.length * of_lengths));
    }
  }
}

void CountFramesFromZero(GazeTable& table, bool has_frame_zero, std::optional<int> first_frame) {
  const int first = first_frame.value_or(has_frame_zero ? 0 : 1);
  for (auto& [name, stimulus] : table.stimuli) {
    for (GazeRow& row : stimulus.rows) row.start -= first;
  }
  if (first_frame) return;
  table.note_for_videos =
      fmt::format("the tracker's frame numbers are used, and taken to count from {}, since {}", first,
                  has_frame_zero ? "there is a frame 0" : "there is no frame 0 (see GazeFormat::first_frame)");
}

}  // namespace fovea
