// The forecasts' errors on the ball tracks, beside plain Kalman filters.
//   FOVEA_DATA=... bench-trajectories [val|dev] [ROWS] [DATASET...]
// `dev` leaves val alone: it trains on the first 70% of train's tracks and scores the rest. ROWS picks rows by their
// letters: kalman, paper, built-in, trained. `c` adds a second table: the trained model in changed scenes.
#include <cstdlib>

#include "bench/programs/stopwatch.h"
#include "bench/programs/trajectory_changes.h"
#include "src/trajectory/anticipator.h"
#include "src/trajectory/train/trainer.h"

namespace fovea {
namespace {

using trajectory::Median;

// In pixels or centimetres.
std::string MedianError(const std::vector<double>& errors, Space space) {
  const double unit = space == Space::kMetres ? 100 : 1;
  return errors.empty() || Median(errors) > 1e8 ? "" : fmt::format("{:.2f}", unit * Median(errors));
}

void PrintRow(std::string_view dataset, std::string_view model, const ForecastScores& scores, Space space,
              std::string_view rest = "") {
  const auto median = [&](const std::vector<double>& errors) { return MedianError(errors, space); };
  const auto in_time = std::ranges::count_if(scores.jump_shares, [](double at) { return at >= 0.5 && at <= 0.8; });
  fmt::print("| {} | {} | {} / {} | {} | {:.1f} | {} of {} | {} |\n", dataset, model, median(scores.flight_errors),
             median(scores.bounce_errors), median(scores.landing_errors), scores.coverage(), in_time,
             scores.landing_errors.size(), rest);
}

ForecastScores ScoreKalman(const LabelledTracks& data, const LinearKalman::Noise& noise) {
  std::optional<LinearKalman> filter;
  BallSample last{.track = -1};
  return ScoreForecasts(data, [&](const BallSample& sample) {
    if (sample.track != last.track) {
      filter.emplace(sample.position, noise);
    } else {
      filter->Predict(sample.seconds - last.seconds);
      filter->Update(sample.position);
    }
    last = sample;
    LinearKalman ahead = *filter;
    ahead.Predict(kScoredHorizon);
    return Anticipation{.ahead = {.position = ahead.position(), .ellipse = {{1e-9, 1e-9}}}};
  });
}

// The noise with the least median error over the training windows.
LinearKalman::Noise TuneKalman(const LabelledTracks& train, bool accelerates) {
  LinearKalman::Noise best;
  double least = INFINITY;
  for (double drift = 10; drift < 1e7; drift *= 2) {
    const LinearKalman::Noise noise{1, 1e5, accelerates ? 1e5 : 0, accelerates ? 0 : drift, accelerates ? drift : 0};
    ForecastScores scores = ScoreKalman(train, noise);
    scores.flight_errors.insert(scores.flight_errors.end(), scores.bounce_errors.begin(), scores.bounce_errors.end());
    if (Median(scores.flight_errors) < least) std::tie(best, least) = std::pair(noise, Median(scores.flight_errors));
  }
  return best;
}

void PrintModel(std::string_view dataset, std::string_view name, const TrajectoryModel& model,
                const LabelledTracks& test, std::string_view training = "") {
  Anticipator anticipator = Anticipator::Create(std::make_shared<TrajectoryModel>(model), {test.space}).value();
  int samples = 0;
  Stopwatch estimator;
  estimator.LapMilliseconds();
  const ForecastScores scores = ScoreForecasts(test, [&](const BallSample& sample) {
    ++samples;
    return anticipator.Observe(sample);
  });
  PrintRow(dataset, name, scores, test.space,
           fmt::format("{:.0f} us a sample{}", 1000 * estimator.LapMilliseconds() / samples, training));
}

// Each set runs as one stream, and then with a new stream for each track.
std::string RowsInChangedScenes(std::string_view dataset, const TrajectoryModel& model, const LabelledTracks& test) {
  const auto shared = std::make_shared<TrajectoryModel>(model);
  const auto score = [&](const LabelledTracks& tracks, bool alone) {
    Anticipator anticipator = Anticipator::Create(shared, {test.space}).value();
    int64_t track = -1;
    return ScoreForecasts(tracks, [&](const BallSample& sample) {
      if (std::exchange(track, sample.track) != sample.track && alone) anticipator.Reset();
      return anticipator.Observe(sample);
    });
  };
  std::string rows;
  for (const SceneChange& change : kSceneChanges) {
    const LabelledTracks changed = Changed(test, change);
    const ForecastScores together = score(changed, /*alone=*/false);
    rows += fmt::format("| {} | {} | {} | {} | {} | {:.1f} | {} |\n", dataset, change.name,
                        MedianError(together.second_bounce_errors, test.space),
                        MedianError(score(changed, /*alone=*/true).second_bounce_errors, test.space),
                        MedianError(together.bounce_errors, test.space), together.coverage(),
                        together.second_bounce_errors.size());
  }
  return rows;
}

TrajectoryModel PrintTrained(std::string_view dataset, std::string_view name, TrajectoryMethod method,
                             const LabelledTracks& train, const LabelledTracks& test) {
  Stopwatch estimator;
  estimator.LapMilliseconds();
  TrajectoryTrainer trainer = TrajectoryTrainer::Create({train.space, method}).value();
  for (const LabelledTrack& track : train.tracks) {
    for (const BallSample& sample : track.samples) trainer.Add(sample);
  }
  while (!trainer.done()) trainer.Step();
  const TrainedTrajectoryModel trained = trainer.Finish().value();
  PrintModel(dataset, name, trained.model, test,
             fmt::format(", {:.1f} s to train", estimator.LapMilliseconds() / 1000));
  return trained.model;
}

// Returns the dataset's rows of the second table.
std::string PrintDataset(const std::filesystem::path& folder, const std::string& dataset, bool on_val,
                         std::string_view rows) {
  LabelledTracks train = ReadLabelledTracks(folder / "train/tracks" / (dataset + ".csv")).value();
  LabelledTracks test = on_val ? ReadLabelledTracks(folder / "val/tracks" / (dataset + ".csv")).value() : train;
  if (!on_val) {
    train.tracks.resize(train.tracks.size() * 7 / 10);
    test.tracks.erase(test.tracks.begin(), test.tracks.begin() + std::ssize(train.tracks));
  }
  const auto wants = [&](char row) { return rows.find(row) != std::string_view::npos; };
  if (wants('k')) {
    PrintRow(dataset, "constant velocity", ScoreKalman(test, TuneKalman(train, false)), test.space);
    PrintRow(dataset, "constant acceleration", ScoreKalman(test, TuneKalman(train, true)), test.space);
  }
  if (wants('p')) PrintTrained(dataset, "the paper's matrix", TrajectoryMethod::kPaper, train, test);
  if (wants('b')) PrintModel(dataset, "built-in", {}, test);
  if (!wants('t') && !wants('c')) return "";
  const TrajectoryModel trained = PrintTrained(dataset, "trained", TrajectoryMethod::kPhysics, train, test);
  return wants('c') ? RowsInChangedScenes(dataset, trained, test) : "";
}

}  // namespace
}  // namespace fovea

int main(int count, char** words) {
  const char* data = std::getenv("FOVEA_DATA");
  if (data == nullptr) return fmt::print(stderr, "set FOVEA_DATA to the folder that holds balls/\n"), 2;
  std::vector<std::string> datasets(words + std::min(count, 3), words + count);
  if (datasets.empty()) datasets = {"tt3d", "tennis", "opentt", "dropped"};
  fmt::print("| data | model | 200 ms ahead | bounce point | % in ellipse | jumps at 50-80% | time |\n");
  std::string changed;
  for (const std::string& dataset : datasets) {
    changed += fovea::PrintDataset(std::filesystem::path(data) / "balls", dataset,
                                   count < 2 || std::string_view(words[1]) != "dev", count < 3 ? "kpbtc" : words[2]);
  }
  if (changed.empty()) return 0;
  fmt::print(
      "\n| data | change | second bounce | with each track alone | any bounce | % in ellipse | second-bounce windows "
      "|\n{}",
      changed);
}
