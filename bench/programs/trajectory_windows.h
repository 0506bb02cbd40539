// How forecasts are scored against labelled tracks.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "fovea/base/status.h"
#include "fovea/trajectory/anticipation.h"
#include "src/table/track_table.h"
#include "src/trajectory/statistics.h"

namespace fovea {

struct LabelledTrack {
  std::vector<BallSample> samples;
  std::vector<size_t> bounces;  // Indices. They are for scoring only.
};

struct LabelledTracks {
  Space space = Space::kPixels;
  std::vector<LabelledTrack> tracks;
  double step_seconds = 0;  // The median.
};

inline absl::StatusOr<LabelledTracks> ReadLabelledTracks(const std::filesystem::path& file) {
  FOVEA_ASSIGN_OR_RETURN(TrackTable table, TrackTable::Open(file, {}));
  FOVEA_ASSIGN_OR_RETURN(const Column bounce, table.reader().Find("bounce"));
  LabelledTracks data{.space = table.has_z() ? Space::kMetres : Space::kPixels};
  std::vector<double> steps;
  std::string name;
  while (const std::optional<TrackRow> row = table.Next()) {
    if (std::exchange(name, row->track) != row->track || data.tracks.empty()) data.tracks.emplace_back();
    LabelledTrack& track = data.tracks.back();
    if (table.reader().Number(bounce) == 1) track.bounces.push_back(track.samples.size());
    if (!track.samples.empty()) steps.push_back(row->seconds - track.samples.back().seconds);
    track.samples.push_back({std::ssize(data.tracks), row->seconds, {row->x, row->y, table.has_z() ? row->z : 0}});
  }
  FOVEA_RETURN_IF_ERROR(table.status());
  data.step_seconds = trajectory::Median(steps);
  return data;
}

struct ForecastScores {
  std::vector<double> flight_errors, bounce_errors;  // Of windows without and with a bounce.
  std::vector<double> second_bounce_errors;          // Of the windows that hold a track's second bounce.
  std::vector<double> landing_errors;                // At 40% of each flight; infinite without a forecast.
  std::vector<double> jump_shares;                   // Of the flight, when the gaze jumped.
  int inside = 0;

  double coverage() const { return 100.0 * inside / static_cast<double>(flight_errors.size() + bounce_errors.size()); }
};

inline constexpr double kScoredHorizon = 0.2;

// A window ends at each sample with seven before it in the last 12 steps' time, if the track has samples either side
// of the horizon and at most 2.5 steps apart.
inline void ScoreWindows(const LabelledTrack& track, const std::vector<Anticipation>& answers, double step,
                         ForecastScores& scores) {
  const std::vector<BallSample>& samples = track.samples;
  for (size_t i = 7; i < samples.size(); ++i) {
    const double due = samples[i].seconds + kScoredHorizon;
    const auto after = std::ranges::lower_bound(samples, due - 1e-4, {}, &BallSample::seconds);
    if (samples[i].seconds - samples[i - 7].seconds > 12 * step || after == samples.end()) continue;
    const double span = after->seconds - after[-1].seconds;
    if (span > 2.5 * step && after->seconds > due + 1e-4) continue;
    const Vec3 residual =
        Lerp(after[-1].position, after->position, (due - after[-1].seconds) / span) - answers[i].ahead.position;
    const auto is_within = [&](size_t bounce) { return bounce > i && samples[bounce].seconds <= due + 1e-4; };
    const bool bounces = std::ranges::any_of(track.bounces, is_within);
    (bounces ? scores.bounce_errors : scores.flight_errors).push_back(Length(residual));
    if (track.bounces.size() > 1 && is_within(track.bounces[1]))
      scores.second_bounce_errors.push_back(Length(residual));
    scores.inside += answers[i].ahead.ellipse.NormalizedDistance(residual) <= 1 ? 1 : 0;
  }
}

// A flight runs from a track's start, or from a bounce, to the next bounce.
inline void ScoreFlights(const LabelledTrack& track, const std::vector<Anticipation>& answers, ForecastScores& scores) {
  const std::vector<BallSample>& samples = track.samples;
  size_t next_start = 0;
  for (const size_t bounce : track.bounces) {
    const size_t start = std::exchange(next_start, bounce);
    const auto share = [&](size_t i) {
      return (samples[i].seconds - samples[start].seconds) / (samples[bounce].seconds - samples[start].seconds);
    };
    size_t at = start;
    while (at < bounce && share(at + 1) <= 0.4) ++at;
    if (at < 7) continue;
    scores.landing_errors.push_back(answers[at].bounce ? Length(answers[at].bounce->position - samples[bounce].position)
                                                       : 1e9);
    for (size_t i = start + 1; i <= bounce; ++i) {
      if (answers[i].gaze.phase != GazePhase::kJump) continue;
      scores.jump_shares.push_back(share(i));
      break;
    }
  }
}

// `observe` gets every sample in order, as one stream.
inline ForecastScores ScoreForecasts(const LabelledTracks& data,
                                     const std::function<Anticipation(const BallSample&)>& observe) {
  ForecastScores scores;
  for (const LabelledTrack& track : data.tracks) {
    std::vector<Anticipation> answers;
    for (const BallSample& sample : track.samples) answers.push_back(observe(sample));
    ScoreWindows(track, answers, data.step_seconds, scores);
    ScoreFlights(track, answers, scores);
  }
  return scores;
}

}  // namespace fovea
