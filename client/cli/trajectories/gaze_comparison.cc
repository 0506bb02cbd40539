#include "client/cli/trajectories/gaze_comparison.h"

#include "fovea/base/status.h"
#include "src/payload/trajectory.h"
#include "src/table/csv/csv_writer.h"

namespace fovea {
namespace {

std::string PerformanceIndexLine(const std::string& track, const PerformanceIndex& index) {
  CsvRow row;
  row.Text(track).Integer(index.samples).Number(index.mean_error, 3).Number(index.lead_seconds, 3);
  return row.Number(index.place, 3).Number(index.time, 3).Number(index.index, 3).Line();
}

}  // namespace

absl::StatusOr<GazeComparison> GazeComparison::Open(const std::filesystem::path& recording, TrackTableOptions options,
                                                    bool ball_has_z) {
  options.subject = "gaze";
  FOVEA_ASSIGN_OR_RETURN(TrackTable table, TrackTable::Open(recording, options));
  if (table.has_z() != ball_has_z) {
    return InvalidArgument("{}: the gaze has {} axes and the ball {}; give both in the same space", recording.string(),
                           table.has_z() ? 3 : 2, ball_has_z ? 3 : 2);
  }
  GazeComparison comparison;
  comparison.recording_ = recording;
  comparison.distance_ = table.has_directions() ? GazeDistance::kDegrees : GazeDistance::kLength;
  comparison.unit_ = table.has_directions() ? "degrees" : ball_has_z ? "m" : "px";
  while (const std::optional<TrackRow> row = table.Next()) {
    if (std::isnan(row->seconds)) continue;
    comparison.human_[row->track].push_back({row->seconds, {row->x, row->y, ball_has_z ? row->z : 0}});
  }
  FOVEA_RETURN_IF_ERROR(table.status());
  for (auto& [track, gaze] : comparison.human_) std::ranges::stable_sort(gaze, {}, &TimedGaze::seconds);
  return comparison;
}

void GazeComparison::Add(const std::string& track, const v1::Ball& ball) {
  if (!ball.has_gaze()) return;
  std::vector<TimedGaze>& gaze = trials_[track].model;
  while (!gaze.empty() && gaze.back().seconds >= ball.time_seconds()) gaze.pop_back();
  gaze.push_back({ball.time_seconds(), FromProto(ball.gaze())});
}

absl::StatusOr<GazeComparison::Result> GazeComparison::Finish() {
  Result result{.table = "track,samples,mean_error,lead_seconds,place,time,index\n"};
  std::vector<GazeTrial> all;
  for (auto& [track, trial] : trials_) {
    const std::vector<TimedGaze>& human = human_[human_.contains(track) ? track : ""];
    trial.human.assign(std::ranges::lower_bound(human, trial.model.front().seconds, {}, &TimedGaze::seconds),
                       std::ranges::upper_bound(human, trial.model.back().seconds, {}, &TimedGaze::seconds));
    const std::optional<PerformanceIndex> index = CompareGaze({&trial, 1}, distance_);
    if (index) result.table += PerformanceIndexLine(track, *index);
    all.push_back(std::move(trial));
  }
  const std::optional<PerformanceIndex> index = CompareGaze(all, distance_);
  if (!index) {
    return InvalidArgument("{}: no gaze falls within a ball's track; use the same clock and the same track names",
                           recording_);
  }
  result.table += PerformanceIndexLine("all", *index);
  result.sentence = fmt::format(
      "performance index {:.2f} over {} samples: place {:.2f} ({:.3g} {} apart), time {:.2f} (fovea is {:.0f} ms {})",
      index->index, index->samples, index->place, index->mean_error, unit_, index->time,
      1000 * std::abs(index->lead_seconds), index->lead_seconds < 0 ? "later" : "earlier");
  return result;
}

}  // namespace fovea
