#include "src/table/eyelink/asc_tables.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "fovea/base/status.h"
#include "src/table/eyelink/asc_showings.h"
#include "src/table/eyelink/video_frames.h"
#include "src/table/gaze/onsets.h"

namespace fovea {
namespace {

// Deals a file's samples and fixations out to the stimuli that were shown meanwhile.
class AscDealer {
 public:
  AscDealer(std::string name, const AscFile& file, const GazeFormat& format, int observer)
      : name_(std::move(name)), file_(file), format_(format), observer_(observer) {}

  void Add(const AscTrial& trial, AscShowing showing) {
    if (format_.ignore_placement) {
      showing = {.name = std::move(showing.name),
                 .start = showing.start,
                 .end = showing.end,
                 .frames = std::move(showing.frames)};
    }
    if (!showing.frames.empty()) has_frame_zero_ |= showing.frames.front().number == 0;
    const bool samples = !file_.samples.empty() && (format_.rows != GazeRows::kFixations || file_.fixations.empty());
    const bool fixations = !samples || (format_.rows != GazeRows::kSamples && !file_.fixations.empty());
    if (samples) Deal(trial, showing, TableFor(showing, false, fixations ? GazeUse::kVideos : GazeUse::kAny));
    if (fixations) Deal(trial, showing, TableFor(showing, true, samples ? GazeUse::kStills : GazeUse::kAny));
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
  GazeTable& TableFor(const AscShowing& showing, bool fixations, GazeUse use) {
    const GazeClock clock = showing.frames.empty() ? GazeClock::kMicroseconds : GazeClock::kFrames;
    const auto [entry, added] = tables_.try_emplace({fixations, clock, showing.space});
    GazeTable& table = entry->second;
    if (!added) return table;
    table = {.use = use, .clock = clock, .space = showing.space, .screen = file_.screen, .fixations = fixations};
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

  std::optional<double> OnsetOf(const AscTrial& trial, const AscShowing& showing) const {
    if (format_.onset_message.empty() || !showing.frames.empty()) return showing.start;
    // The last one up to the showing's start, or else the first within it.
    constexpr double kSameMoment = 50;
    std::optional<double> onset;
    for (const AscMessage& message : trial.messages) {
      if (!HasWords(message.text, format_.onset_message) || message.time >= showing.end) continue;
      onset = message.time;
      if (message.time >= showing.start - kSameMoment) break;
    }
    return onset;
  }

  static double FrameAt(const AscShowing& video, double time) {
    const auto next = std::ranges::upper_bound(video.frames, time, {}, &AscFrame::time);
    return (next == video.frames.begin() ? next : next - 1)->number;
  }

  void Deal(const AscTrial& trial, const AscShowing& showing, GazeTable& table) const {
    StimulusGaze& stimulus = table.stimuli[showing.name];
    const std::optional<double> onset = OnsetOf(trial, showing);
    if (!onset) return stimulus.onset_status.Update(MissingOnset(name_, trial.line, format_.onset_message));
    const std::vector<AscGaze>& all = table.fixations ? file_.fixations : file_.samples;
    auto gaze = std::ranges::lower_bound(all, showing.start, {}, &AscGaze::start);
    if (gaze != all.begin() && gaze[-1].start + gaze[-1].length > showing.start) --gaze;
    for (; gaze != all.end() && gaze->start < showing.end; ++gaze) {
      GazeRow row{.x = static_cast<float>((gaze->x - showing.origin_x) / showing.width),
                  .y = static_cast<float>((gaze->y - showing.origin_y) / showing.height),
                  .observer = observer_};
      if (!std::isfinite(row.x + row.y) || (gaze->x == 0 && gaze->y == 0)) {
        ++stimulus.lost;
        continue;
      }
      if (showing.frames.empty()) {
        row.start = std::round(1000 * (gaze->start - *onset)), row.length = 1000 * gaze->length;
      } else {
        row.start = FrameAt(showing, gaze->start);
        const double last = FrameAt(showing, gaze->start + gaze->length);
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
  std::vector<std::pair<const AscTrial*, AscShowing>> showings;
  for (const AscTrial& trial : asc.trials) {
    for (AscShowing& showing : ShowingsOf(trial, format.columns.stimulus, asc.screen)) {
      showings.emplace_back(&trial, std::move(showing));
    }
  }
  const bool named = std::ranges::any_of(showings, [](const auto& entry) { return !entry.second.name.empty(); });
  if (!named && !format.columns.stimulus.empty()) {
    return InvalidArgument(
        R"({}: no trial has a variable "{}"; give GazeColumnNames::stimulus one of its TRIAL_VAR, or TRIALID)",
        file.native(), format.columns.stimulus);
  }
  AscDealer dealer(file, asc, format, observers.emplace(file, static_cast<int>(observers.size())).first->second);
  for (auto& [trial, showing] : showings) {
    if (!named || !showing.name.empty()) dealer.Add(*trial, std::move(showing));
  }
  return std::move(dealer).Finish();
}

}  // namespace fovea
