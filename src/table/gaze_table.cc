#include "fovea/table/gaze_table.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "fovea/base/status.h"
#include "src/table/gaze_columns.h"
#include "src/table/gaze_position.h"
#include "src/table/header.h"
#include "src/table/onsets.h"
#include "src/table/time_units.h"

namespace fovea {
namespace {

enum class Alignment { kNone, kColumn, kMessage, kStimulusEvents, kFirstRow };

// One observer's recording, or one trial of it where the table numbers them.
struct Recording {
  int observer = 0;
  OnsetTracker onsets;

  bool in_message = false;  // The previous row had the onset message too.
};

Alignment ChooseAlignment(const GazeColumns& columns, const GazeFormat& format) {
  if ((!columns.time && !columns.frame) || format.onset == OnsetRule::kZero) return Alignment::kNone;
  if (format.onset == OnsetRule::kFirstRow) return Alignment::kFirstRow;
  if (columns.onset) return Alignment::kColumn;
  if (!format.onset_message.empty()) return Alignment::kMessage;
  const bool has_events = columns.preset == GazePreset::kTobii && columns.message && columns.time;
  return has_events ? Alignment::kStimulusEvents : Alignment::kNone;
}

class GazeTableBuilder {
 public:
  GazeTableBuilder(std::string file, TableReader& table, GazeColumns columns, const GazeFormat& format,
                   ObserverNumbers& observers)
      : file_(std::move(file)),
        table_(table),
        columns_(std::move(columns)),
        format_(format),
        alignment_(ChooseAlignment(columns_, format)),
        observers_(observers) {}

  void AddRow() {
    Recording& recording = CurrentRecording();
    const double time = columns_.frame ? table_.WholeNumber(columns_.frame) : table_.Number(columns_.time);
    const std::string_view name = table_.Text(columns_.stimulus) == "." ? "" : table_.Text(columns_.stimulus);
    FollowOnsets(recording, name, time);
    if (!IsGazeRow()) return;
    if (columns_.time) NoteStep(time);
    if (!columns_.stimulus) WatchFileNames();
    if (columns_.stimulus && name.empty()) {
      ++gaze_.between_stimuli;
      return;
    }
    StimulusGaze& stimulus = Stimulus(name);
    const double start = columns_.frame || columns_.time ? time - Onset(recording, name, stimulus) : 0;
    if (std::isnan(start)) {
      ++stimulus.outside_time;
    } else if (const std::optional<GazePosition> position = ReadGazePosition(table_, columns_)) {
      stimulus.rows.push_back({start, static_cast<float>(Length(time)), static_cast<float>(position->x),
                               static_cast<float>(position->y), recording.observer});
    } else {
      ++stimulus.lost;
    }
  }

  absl::StatusOr<GazeTable> Finish() && {
    gaze_.space = columns_.space;
    gaze_.fixations = columns_.duration || columns_.end || columns_.space == GazeSpace::kPixelCentres ||
                      columns_.preset == GazePreset::kEyelinkFixations;
    if (columns_.frame) {
      gaze_.clock = GazeClock::kFrames;
    } else if (columns_.time) {
      ConvertTimes();
    } else {
      gaze_.timing_status =
          InvalidArgument("{}: a video needs each row's frame or time; give --frame-column or --time-column", file_);
    }
    FOVEA_RETURN_IF_ERROR(CheckOnsets());
    for (auto& [name, stimulus] : gaze_.stimuli) stimulus.rows.shrink_to_fit();
    return std::move(gaze_);
  }

 private:
  Recording& CurrentRecording() {
    const std::string_view observer = columns_.observer ? table_.Text(columns_.observer) : file_;
    key_.assign(observer).append(1, '\0').append(table_.Text(columns_.recording));
    key_.append(1, '\0').append(table_.Text(columns_.trial));
    const auto [entry, added] = recordings_.try_emplace(key_);
    if (added) {
      entry->second.observer = observers_.emplace(observer, static_cast<int>(observers_.size())).first->second;
      if (!observers_seen_.insert(entry->second.observer).second && columns_.trial) gaze_.several_trials = true;
    }
    return entry->second;
  }

  StimulusGaze& Stimulus(std::string_view name) {
    const auto found = gaze_.stimuli.find(name);
    return found != gaze_.stimuli.end() ? found->second : gaze_.stimuli[std::string(name)];
  }

  // Finds a stimulus column that goes by an unusual name, lest all its stimuli be taken for one.
  void WatchFileNames() {
    if (!first_file_names_) {
      first_file_names_.emplace();
      for (Column column; ++column.index < table_.columns();) {
        const std::string_view text = table_.Text(column);
        const std::string ending = NameKey(text.substr(std::min(text.rfind('.'), text.size())));
        constexpr std::array kEndings = {"mp4", "mov", "avi", "mkv", "webm", "wmv", "xvd", "jpg", "jpeg", "png", "bmp"};
        if (std::ranges::count(kEndings, ending) > 0) first_file_names_->emplace_back(column, text);
      }
    }
    for (const auto& [column, first] : *first_file_names_) {
      if (table_.Text(column) != first) gaze_.unused_stimulus_column = table_.Name(column);
    }
  }

  // Pro Lab puts events, the mouse and other sensors in rows of their own.
  bool IsGazeRow() const {
    if (columns_.preset != GazePreset::kTobii) return true;
    if (columns_.sensor) return NameKey(table_.Text(columns_.sensor)) == "eyetracker";
    return table_.Text(columns_.message).empty() || !table_.Text(columns_.eyes.front().x).empty();
  }

  void FollowOnsets(Recording& recording, std::string_view stimulus, double time) const {
    if (std::isnan(time)) return;
    const std::string_view message = table_.Text(columns_.message);
    if (alignment_ == Alignment::kStimulusEvents) {
      if (message.ends_with("StimulusStart")) recording.onsets.Start(time);
      if (message.ends_with("StimulusEnd")) recording.onsets.Stop();
    } else if (alignment_ == Alignment::kMessage) {
      const bool has_message = HasWords(message, format_.onset_message);
      const bool repeated = (recording.in_message || columns_.trial) && recording.onsets.Serves(stimulus);
      if (has_message && !repeated) recording.onsets.Start(time);
      recording.in_message = has_message;
    } else if (alignment_ == Alignment::kFirstRow && IsGazeRow()) {
      if (columns_.stimulus && stimulus.empty()) {
        recording.onsets.Stop();
      } else if (!recording.onsets.Serves(stimulus)) {
        recording.onsets.Start(time);
      }
    }
  }

  // On the clock of the time or frame column. NaN before the onset is known.
  double Onset(Recording& recording, std::string_view name, StimulusGaze& stimulus) {
    if (alignment_ == Alignment::kNone) return columns_.frame ? format_.first_frame : 0;
    if (alignment_ != Alignment::kColumn) return recording.onsets.OnsetOf(name, table_.line()).value_or(NAN);
    const double onset = table_.Number(columns_.onset) - (columns_.time_base ? table_.Number(columns_.time_base) : 0);
    if (std::isnan(onset) && stimulus.onset_status.ok()) {
      stimulus.onset_status = InvalidArgument("{}, line {}: the onset in {} is missing; fill it in or drop the trial",
                                              file_, table_.line(), table_.Name(columns_.onset));
    }
    return onset;
  }

  double Length(double time) {
    const Column column = columns_.duration ? columns_.duration : columns_.end;
    double length = table_.Number(column);
    if (columns_.end) length = columns_.frame || columns_.time ? length - time + (columns_.frame ? 1 : 0) : 0;
    if (length < 0) table_.Reject(column, "so the fixation ends before it starts; check that this is the right column");
    return length > 0 ? std::min(length, 1e18) : 0;
  }

  // Trackers take 30 to 2,000 samples a second, so the usual step is under 40 ms and at least 500 us.
  void NoteStep(double time) {
    const double step = time - std::exchange(last_time_, time);
    if (step > 0) ++(step < 200 ? short_steps_ : long_steps_);
  }

  std::optional<TimeUnit> UnitOfTimes() const {
    if (format_.time_unit) return format_.time_unit;
    if (const auto named = TimeUnitInName(table_.Name(columns_.time))) return named;
    if (columns_.preset == GazePreset::kPlain) return std::nullopt;
    const bool fine = columns_.preset == GazePreset::kTobii && long_steps_ > short_steps_;
    return fine ? TimeUnit::kMicroseconds : TimeUnit::kMilliseconds;
  }

  void ConvertTimes() {
    const std::optional<TimeUnit> unit = UnitOfTimes();
    if (!unit) {
      gaze_.timing_status = InvalidArgument(R"({}: the unit of "{}" is unknown; give --time-unit s, ms, us or ns)",
                                            file_, table_.Name(columns_.time));
    }
    gaze_.clock = GazeClock::kMicroseconds;
    const TimeUnit of_starts = unit.value_or(TimeUnit::kSeconds);  // For a still, only the sign matters.
    const TimeUnit of_lengths =
        columns_.duration ? TimeUnitInName(table_.Name(columns_.duration)).value_or(of_starts) : of_starts;
    for (auto& [name, stimulus] : gaze_.stimuli) {
      for (GazeRow& row : stimulus.rows) {
        row.start = std::round(row.start * MicrosecondsIn(of_starts));
        row.length = static_cast<float>(std::round(row.length * MicrosecondsIn(of_lengths)));
      }
    }
  }

  absl::Status CheckOnsets() {
    for (const auto& [key, recording] : recordings_) {
      for (const auto& [stimulus, line] : recording.onsets.Unaligned()) {
        const std::string mark = format_.onset_message.empty() ? "stimulus start event"
                                                               : fmt::format("message \"{}\"", format_.onset_message);
        Stimulus(stimulus).onset_status.Update(
            InvalidArgument("{}, line {}: the trial that starts here has no {}, so its onset is unknown; export the "
                            "whole trial, drop it, or give another --onset-message",
                            file_, line, mark));
      }
    }
    if (alignment_ != Alignment::kNone || columns_.frame || format_.onset == OnsetRule::kZero) return absl::OkStatus();
    if (columns_.preset == GazePreset::kPlain) {
      gaze_.onsets_assumed = true;
    } else if (columns_.preset == GazePreset::kTobii) {  // Its rows name a still only while it is shown.
      gaze_.timing_status.Update(
          InvalidArgument("{}: the onsets are unknown; export the Event column too, or give --onset first-row", file_));
    } else {
      return InvalidArgument(
          "{}: the onsets are unknown, since a trial's recording starts before its stimulus; give --onset-column "
          "IP_START_TIME for an interest period that starts with the stimulus, or --onset-message, or --onset zero",
          file_);
    }
    return absl::OkStatus();
  }

  const std::string file_;
  TableReader& table_;
  const GazeColumns columns_;
  const GazeFormat& format_;
  const Alignment alignment_;
  ObserverNumbers& observers_;
  std::map<std::string, Recording> recordings_;
  std::set<int> observers_seen_;
  std::optional<std::vector<std::pair<Column, std::string>>> first_file_names_;
  std::string key_;
  double last_time_ = NAN;
  int64_t short_steps_ = 0;
  int64_t long_steps_ = 0;
  GazeTable gaze_;
};

}  // namespace

absl::StatusOr<GazeTable> ReadGazeTable(const std::filesystem::path& file, const GazeFormat& format,
                                        const TableOptions& options, ObserverNumbers& observers) {
  FOVEA_ASSIGN_OR_RETURN(TableReader table, TableReader::Open(file, ExpectedGazeNames(format), options));
  FOVEA_ASSIGN_OR_RETURN(GazeColumns columns, FindGazeColumns(table, format));
  GazeTableBuilder builder(file, table, std::move(columns), format, observers);
  while (table.Next()) builder.AddRow();
  FOVEA_RETURN_IF_ERROR(table.status());
  return std::move(builder).Finish();
}

}  // namespace fovea
