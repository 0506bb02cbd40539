#include "src/table/gaze/gaze_table_builder.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "fovea/base/status.h"
#include "src/table/gaze/gaze_presets.h"

namespace fovea {
namespace {

// SMI's "## Calibration Area:" is followed by the screen's width and height.
std::optional<ScreenSize> ScreenInTitle(const TableReader& table) {
  ScreenSize screen;
  const std::string area(table.TitleValue("## Calibration Area:"));
  const bool stated = std::sscanf(area.c_str(), "%5d %5d", &screen.width, &screen.height) == 2;
  return stated && screen.width > 0 && screen.height > 0 ? std::optional(screen) : std::nullopt;
}

}  // namespace

GazeTableBuilder::GazeTableBuilder(std::string file, TableReader& table, GazeColumns columns, const GazeFormat& format,
                                   ObserverNumbers& observers)
    : file_(std::move(file)),
      table_(table),
      columns_(std::move(columns)),
      format_(format),
      alignment_(ChooseAlignment()),
      observers_(observers),
      clock_(table, columns_, format) {}

GazeTableBuilder::Alignment GazeTableBuilder::ChooseAlignment() const {
  if ((!columns_.time && !columns_.frame) || columns_.video_frames) return Alignment::kNone;
  if (format_.onset == OnsetRule::kZero) return Alignment::kNone;
  if (format_.onset == OnsetRule::kFirstRow) return Alignment::kFirstRow;
  if (columns_.onset) return Alignment::kColumn;
  if (!format_.onset_message.empty()) return Alignment::kMessage;
  if (columns_.preset == GazePreset::kSmi) return Alignment::kFirstRow;  // It names a stimulus only while it is shown.
  const bool has_events = columns_.preset == GazePreset::kTobii && columns_.message && columns_.time;
  return has_events ? Alignment::kStimulusEvents : Alignment::kNone;
}

void GazeTableBuilder::AddRow() {
  const auto has_frame = [&](Column column) { return !std::isnan(table_.Number(column)); };
  if (columns_.split_by.front() && std::ranges::any_of(columns_.split_by, has_frame) != columns_.video_frames) return;
  Recording& recording = CurrentRecording();
  const double time = clock_.Start();
  const std::string_view name = StimulusName(recording);
  FollowOnsets(recording, name, time);
  if (!IsGazeRow()) return;
  if (columns_.time) clock_.NoteStep(time);
  if (!columns_.stimulus) DetectStimulusColumn();
  if (columns_.stimulus && name.empty()) {
    gaze_.between_stimuli += columns_.repeats_fixations ? 0 : 1;
    return;
  }
  StimulusGaze& stimulus = Stimulus(name);
  const double start = columns_.frame || columns_.time ? time - Onset(recording, name, stimulus) : 0;
  const std::optional<GazePosition> position =
      std::isnan(start) || IsMarkedLost(table_, columns_, format_.min_confidence) ? std::nullopt
                                                                                  : ReadGazePosition(table_, columns_);
  if (position) {
    Keep({start, static_cast<float>(clock_.Length(time)), static_cast<float>(position->x),
          static_cast<float>(position->y), recording.observer},
         recording, stimulus);
  } else if (columns_.repeats_fixations) {  // The row lies between fixations.
    if (!columns_.fixation_id) recording.fixation = {};
  } else {
    ++(std::isnan(start) ? stimulus.outside_time : stimulus.lost);
  }
}

void GazeTableBuilder::Keep(const GazeRow& row, Recording& recording, StimulusGaze& stimulus) {
  if (columns_.repeats_fixations) {
    OpenFixation& open = recording.fixation;
    const std::string_view id = table_.Text(columns_.fixation_id);
    if (open.stimulus == &stimulus && open.id == id) {
      GazeRow& first = stimulus.rows[open.row];
      if (row.start >= first.start && (columns_.fixation_id || (row.x == first.x && row.y == first.y))) {
        if (!columns_.duration) first.length = static_cast<float>(row.start - first.start);
        return;
      }
    }
    open = {std::string(id), &stimulus, stimulus.rows.size()};
  }
  stimulus.rows.push_back(row);
}

GazeTable GazeTableBuilder::Finish() && {
  gaze_.use = columns_.use;
  gaze_.space = columns_.space;
  gaze_.units = columns_.units;
  gaze_.origin = columns_.origin;
  if (columns_.preset == GazePreset::kSmi) gaze_.screen = ScreenInTitle(table_);
  gaze_.fixations = columns_.duration || columns_.end || columns_.repeats_fixations ||
                    columns_.space == GazeSpace::kPixelCentres || columns_.preset == GazePreset::kEyelinkFixations;
  if (const Column column = columns_.confidence) {
    gaze_.note = fmt::format(R"(rows whose "{}" is below {} count as lost (see GazeFormat::min_confidence))",
                             table_.Name(column), format_.min_confidence);
  }
  // What was recorded before the first message named a stimulus.
  if (const auto unnamed = gaze_.stimuli.find(""); unnamed != gaze_.stimuli.end() && gaze_.stimuli.size() > 1) {
    gaze_.between_stimuli += std::ssize(unnamed->second.rows) + unnamed->second.lost;
    gaze_.stimuli.erase(unnamed);
  }
  clock_.Finish(file_, gaze_);
  CheckOnsets();
  for (auto& [name, stimulus] : gaze_.stimuli) stimulus.rows.shrink_to_fit();
  return std::move(gaze_);
}

GazeTableBuilder::Recording& GazeTableBuilder::CurrentRecording() {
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

StimulusGaze& GazeTableBuilder::Stimulus(std::string_view name) {
  const auto found = gaze_.stimuli.find(name);
  return found != gaze_.stimuli.end() ? found->second : gaze_.stimuli[std::string(name)];
}

std::string_view GazeTableBuilder::StimulusName(Recording& recording) const {
  if (!columns_.stimulus && columns_.preset == GazePreset::kSmi) {
    if (const std::string_view message = MessageText(); EndsLikeMediaFile(message)) recording.announced = message;
    return recording.announced;
  }
  for (const Column column : {columns_.stimulus, columns_.other_stimuli[0], columns_.other_stimuli[1]}) {
    if (const std::string_view name = table_.Text(column); !name.empty() && name != ".") return name;
  }
  return "";
}

// SMI puts a message where the row's first value would be.
std::string_view GazeTableBuilder::MessageText() const {
  if (columns_.message || columns_.preset != GazePreset::kSmi || IsGazeRow()) return table_.Text(columns_.message);
  constexpr std::string_view kMark = "# Message: ";
  for (Column column; ++column.index < table_.columns();) {
    if (table_.Text(column).starts_with(kMark)) return table_.Text(column).substr(kMark.size());
  }
  return "";
}

// Detects a stimulus column with an unusual name, so that its stimuli are not taken for one.
void GazeTableBuilder::DetectStimulusColumn() {
  if (!first_file_names_) {
    first_file_names_.emplace();
    for (Column column; ++column.index < table_.columns();) {
      if (EndsLikeMediaFile(table_.Text(column))) first_file_names_->emplace_back(column, table_.Text(column));
    }
  }
  for (const auto& [column, first] : *first_file_names_) {
    if (table_.Text(column) != first) gaze_.unused_stimulus_column = table_.Name(column);
  }
}

// Pro Lab and SMI put events, the mouse and other sensors in rows of their own.
bool GazeTableBuilder::IsGazeRow() const {
  if (columns_.sensor) {
    const std::string sensor = NameKey(table_.Text(columns_.sensor));
    return sensor == "eyetracker" || sensor == "smp" || sensor == "eye";
  }
  return columns_.preset != GazePreset::kTobii || table_.Text(columns_.message).empty() ||
         !table_.Text(columns_.eyes.front().x).empty();
}

void GazeTableBuilder::FollowOnsets(Recording& recording, std::string_view stimulus, double time) const {
  if (std::isnan(time)) return;
  if (alignment_ == Alignment::kStimulusEvents) {
    const std::string_view message = MessageText();
    if (message.ends_with("StimulusStart")) recording.onsets.Start(time), recording.fixation = {};
    if (message.ends_with("StimulusEnd")) recording.onsets.Stop();
  } else if (alignment_ == Alignment::kMessage) {
    const bool has_message = HasWords(MessageText(), format_.onset_message);
    const bool repeated = (recording.in_message || columns_.trial) && recording.onsets.IsOpenFor(stimulus);
    if (has_message && !repeated) recording.onsets.Start(time);
    recording.in_message = has_message;
  } else if (alignment_ == Alignment::kFirstRow && IsGazeRow()) {
    if (columns_.stimulus && stimulus.empty()) {
      recording.onsets.Stop();
    } else if (!recording.onsets.IsOpenFor(stimulus)) {
      recording.onsets.Start(time);
    }
  }
}

// On the clock of the time or frame column. NaN before the onset is known.
double GazeTableBuilder::Onset(Recording& recording, std::string_view name, StimulusGaze& stimulus) {
  if (alignment_ == Alignment::kNone)
    return columns_.frame && !columns_.video_frames ? format_.first_frame.value_or(0) : 0;
  if (alignment_ != Alignment::kColumn) return recording.onsets.OnsetOf(name, table_.line()).value_or(NAN);
  const double onset =
      clock_.InUnitOfStarts(columns_.onset) - (columns_.time_base ? table_.Number(columns_.time_base) : 0);
  if (std::isnan(onset) && stimulus.onset_status.ok()) {
    stimulus.onset_status = InvalidArgument("{}, line {}: the onset in {} is missing; fill it in or drop the trial",
                                            file_, table_.line(), table_.Name(columns_.onset));
  }
  return onset;
}

void GazeTableBuilder::CheckOnsets() {
  for (const auto& [key, recording] : recordings_) {
    for (const auto& [name, line] : recording.onsets.Unaligned()) {
      if (gaze_.stimuli.contains(name))
        Stimulus(name).onset_status.Update(MissingOnset(file_, line, format_.onset_message));
    }
  }
  const auto refuse_videos = [&](std::string_view remedy) {
    gaze_.timing_status.Update(
        InvalidArgument("{}: the onsets are unknown, and a video needs them; {}", file_, remedy));
  };
  if (columns_.frame || format_.onset != OnsetRule::kAuto || columns_.onset || !format_.onset_message.empty()) return;
  switch (columns_.preset) {
    case GazePreset::kPlain:
      gaze_.onsets_assumed = true;
      return;
    case GazePreset::kTobii:  // Its rows name a stimulus only while it is shown.
      if (alignment_ != Alignment::kNone) return;
      return refuse_videos(columns_.stimulus ? "export the Event column too, or give OnsetRule::kFirstRow"
                                             : "export the Event column too");
    case GazePreset::kSmi:
      if (gaze_.stimuli.contains(""))
        refuse_videos("export the Stimulus column too, or give GazeFormat::onset_message");
      return;
    case GazePreset::kPupil:
    case GazePreset::kPupilSurface:
      return refuse_videos("add a column with the time of its first frame, and give it as GazeColumnNames::onset");
    default:
      gaze_.note_for_stills =
          "a still gets all the gaze of its trial that the report holds (see GazeColumnNames::onset)";
      refuse_videos(fmt::format(
          "a trial's recording starts before its stimulus, so add {} to the report, or set an interest period that "
          "starts with the video and give GazeColumnNames::onset IP_START_TIME",
          gaze_.fixations ? "VIDEO_FRAME_INDEX_START and VIDEO_FRAME_INDEX_END" : "VIDEO_FRAME_INDEX"));
  }
}

}  // namespace fovea
