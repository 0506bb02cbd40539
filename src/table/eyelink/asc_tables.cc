#include <algorithm>
#include <cmath>
#include <tuple>

#include "fovea/base/status.h"
#include "src/table/eyelink/asc_file.h"
#include "src/table/eyelink/asc_presentations.h"
#include "src/table/gaze/gaze_clock.h"
#include "src/table/gaze/onsets.h"

namespace fovea {
namespace {

// Assigns a file's samples and fixations to the stimuli that were on the screen at the time.
class AscTableBuilder {
 public:
  AscTableBuilder(std::string name, const AscFile& file, const GazeFormat& format, int observer)
      : name_(std::move(name)), file_(file), format_(format), observer_(observer) {}

  void Add(const AscTrial& trial, AscPresentation presentation) {
    if (format_.ignore_placement) {
      presentation = {.name = std::move(presentation.name),
                      .start = presentation.start,
                      .end = presentation.end,
                      .frames = std::move(presentation.frames)};
    }
    if (!presentation.frames.empty()) has_frame_zero_ |= presentation.frames.front().number == 0;
    const bool samples = !file_.samples.empty() && (format_.rows != GazeRows::kFixations || file_.fixations.empty());
    const bool fixations = !samples || (format_.rows != GazeRows::kSamples && !file_.fixations.empty());
    if (samples)
      AddRows(trial, presentation, TableFor(presentation, false, fixations ? GazeUse::kVideos : GazeUse::kAny));
    if (fixations)
      AddRows(trial, presentation, TableFor(presentation, true, samples ? GazeUse::kStills : GazeUse::kAny));
  }

  std::vector<GazeTable> Finish() && {
    std::vector<GazeTable> tables;
    for (auto& [kind, table] : tables_) {
      if (table.clock == GazeClock::kFrames) CountFramesFromZero(table, has_frame_zero_, format_.first_frame);
      tables.push_back(std::move(table));
    }
    return tables;
  }

 private:
  GazeTable& TableFor(const AscPresentation& presentation, bool fixations, GazeUse use) {
    const GazeClock clock = presentation.frames.empty() ? GazeClock::kMicroseconds : GazeClock::kFrames;
    const auto [entry, added] = tables_.try_emplace({fixations, clock, presentation.space});
    GazeTable& table = entry->second;
    if (!added) return table;
    table = {.use = use, .clock = clock, .space = presentation.space, .screen = file_.screen, .fixations = fixations};
    table.several_trials = file_.trials.size() > 1;
    if (clock == GazeClock::kFrames || !format_.onset_message.empty() || format_.onset == OnsetRule::kFirstRow) {
      return table;
    }
    table.note_for_stills =
        "a still gets the gaze from its IMGLOAD message on, or else of its whole trial (see GazeFormat::onset_message)";
    table.timing_status = InvalidArgument(
        "{}: the onsets are unknown, since it has no VFRAME messages and a trial's recording starts before its "
        "stimulus; give GazeFormat::onset_message with the message that marks a video's first frame",
        name_);
    return table;
  }

  std::optional<double> OnsetOf(const AscTrial& trial, const AscPresentation& presentation) const {
    if (format_.onset_message.empty() || !presentation.frames.empty()) return presentation.start;
    // The last one up to the presentation's start, or else the first within it.
    constexpr double kToleranceMilliseconds = 50;
    std::optional<double> onset;
    for (const AscMessage& message : trial.messages) {
      if (!HasWords(message.text, format_.onset_message) || message.time >= presentation.end) continue;
      onset = message.time;
      if (message.time >= presentation.start - kToleranceMilliseconds) break;
    }
    return onset;
  }

  static double FrameAt(const AscPresentation& video, double time) {
    const auto next = std::ranges::upper_bound(video.frames, time, {}, &AscFrame::time);
    return (next == video.frames.begin() ? next : next - 1)->number;
  }

  void AddRows(const AscTrial& trial, const AscPresentation& presentation, GazeTable& table) const {
    StimulusGaze& stimulus = table.stimuli[presentation.name];
    const std::optional<double> onset = OnsetOf(trial, presentation);
    if (!onset) return stimulus.onset_status.Update(MissingOnset(name_, trial.line, format_.onset_message));
    const std::vector<AscGaze>& all = table.fixations ? file_.fixations : file_.samples;
    auto gaze = std::ranges::lower_bound(all, presentation.start, {}, &AscGaze::start);
    if (gaze != all.begin() && gaze[-1].start + gaze[-1].length > presentation.start) --gaze;
    for (; gaze != all.end() && gaze->start < presentation.end; ++gaze) {
      GazeRow row{.x = static_cast<float>((gaze->x - presentation.origin_x) / presentation.width),
                  .y = static_cast<float>((gaze->y - presentation.origin_y) / presentation.height),
                  .observer = observer_};
      if (!std::isfinite(row.x + row.y) || (gaze->x == 0 && gaze->y == 0)) {
        ++stimulus.lost;
        continue;
      }
      if (presentation.frames.empty()) {
        row.start = std::round(1000 * (gaze->start - *onset)), row.length = 1000 * gaze->length;
      } else {
        row.start = FrameAt(presentation, gaze->start);
        const double last = FrameAt(presentation, gaze->start + gaze->length);
        row.length = table.fixations ? static_cast<float>(last - row.start + 1) : 0;
      }
      stimulus.rows.push_back(row);
    }
  }

  const std::string name_;
  const AscFile& file_;
  const GazeFormat& format_;
  const int observer_;
  std::map<std::tuple<bool, GazeClock, GazeSpace>, GazeTable> tables_;
  bool has_frame_zero_ = false;
};

}  // namespace

absl::StatusOr<std::vector<GazeTable>> ReadAscTables(const std::filesystem::path& file, const GazeFormat& format,
                                                     const TableOptions& options, ObserverNumbers& observers) {
  FOVEA_ASSIGN_OR_RETURN(const AscFile asc, ReadAscFile(file, format.eye, options));
  if (asc.samples.empty() && asc.fixations.empty()) {
    return InvalidArgument(
        "{}: it has no samples and no fixations; check GazeFormat::eye, or convert it again with edf2asc",
        file.native());
  }
  std::vector<std::pair<const AscTrial*, AscPresentation>> presentations;
  for (const AscTrial& trial : asc.trials) {
    for (AscPresentation& presentation : PresentationsOf(trial, format.columns.stimulus, asc.screen)) {
      presentations.emplace_back(&trial, std::move(presentation));
    }
  }
  const bool named = std::ranges::any_of(presentations, [](const auto& entry) { return !entry.second.name.empty(); });
  if (!named && !format.columns.stimulus.empty()) {
    return InvalidArgument(
        R"({}: no trial has a variable "{}"; give GazeColumnNames::stimulus one of its TRIAL_VAR, or TRIALID)",
        file.native(), format.columns.stimulus);
  }
  AscTableBuilder builder(file, asc, format, observers.emplace(file, static_cast<int>(observers.size())).first->second);
  for (auto& [trial, presentation] : presentations) {
    if (!named || !presentation.name.empty()) builder.Add(*trial, std::move(presentation));
  }
  return std::move(builder).Finish();
}

}  // namespace fovea
