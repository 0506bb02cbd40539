// The figures of docs/evaluation.md#saccades: a server calibrates the default simulated head, through the localiser.
// Usage: bench-saccades FIGURE.svg SCENE... The Kohonen map sees the first scene only; with - for a figure, none.
#include <algorithm>

#include <fmt/format.h>

#include "bench/programs/saccade_trials.h"
#include "client/cli/drawing/charts.h"
#include "server/server.h"
#include "src/base/pending_file.h"
#include "tests/support/files.h"

namespace fovea {
namespace {

constexpr int kSeeds = 5;
using Curve = std::vector<cv::Point2d>;  // Runs and direct percent.

Curve Learn(Simulation& simulation, int runs, int every) {
  Curve curve;
  for (int run = 0; run <= runs; run += every) {
    if (const absl::Status status = simulation.RunUntil(run); !status.ok()) throw std::runtime_error(status.ToString());
    curve.emplace_back(run, simulation.Evaluate()->direct_percent);
  }
  return curve;
}

double RunsTo(double percent, const Curve& curve) {
  const auto reached = std::ranges::find_if(curve, [&](cv::Point2d point) { return point.y >= percent; });
  return reached == curve.end() ? INFINITY : reached->x;
}

// "median (least to most)".
template <typename Item, typename Measure>
std::string Spread(const std::vector<Item>& items, Measure measure) {
  std::vector<double> values;
  for (const Item& item : items) values.push_back(std::invoke(measure, item));
  std::ranges::sort(values);
  const auto round = [](double value) { return std::round(10 * value) / 10; };
  return fmt::format("{:g} ({:g} to {:g})", round(values[values.size() / 2]), round(values.front()),
                     round(values.back()));
}

void PrintCurves(const std::string& label, const std::vector<Curve>& curves) {
  fmt::print("{}: runs to 90% {}, to 98% {}; last percent {}\n", label,
             Spread(curves, [](const Curve& curve) { return RunsTo(90, curve); }),
             Spread(curves, [](const Curve& curve) { return RunsTo(98, curve); }),
             Spread(curves, [](const Curve& curve) { return curve.back().y; }));
  std::fflush(stdout);
}

Curve MeanOf(const std::vector<Curve>& curves) {
  Curve mean(curves.front().size());
  for (const Curve& curve : curves) {
    for (size_t i = 0; i < mean.size(); ++i) mean[i] += curve[i] / static_cast<double>(curves.size());
  }
  return mean;
}

void AddLines(const std::string& label, int color, const std::vector<Curve>& curves, Chart& chart) {
  chart.lines.push_back({label, color, MeanOf(curves)});
  for (const Curve& curve : curves) chart.lines.push_back({"", color, curve});
}

std::vector<Chart> MeasureKohonen(const Connection& connection, const cv::Mat3b& scene) {
  constexpr int kRuns = 10'000;
  Chart start{"Kohonen map: saccades that end in the fovea, %", "runs", {0, 0, 3000, 100}};
  int color = 0;
  for (const uint32_t corrective : {1, 5, 10}) {
    std::vector<Curve> curves;
    for (uint64_t seed = 1; seed <= kSeeds; ++seed) {
      const SimulationOptions options{.method = v1::MAP_METHOD_KOHONEN, .max_corrective = corrective, .seed = seed};
      Simulation simulation = Simulation::Start(connection, scene, options).value();
      curves.push_back(Learn(simulation, kRuns, /*every=*/200));
    }
    PrintCurves(fmt::format("kohonen, {} corrective", corrective), curves);
    fmt::print("  the mean curve reaches 90% at run {}\n", RunsTo(90, MeanOf(curves)));
    AddLines(fmt::format("at most {} corrective", corrective), color++, curves, start);
  }
  return {start, {"The same, enlarged where it converges", "runs", {0, 75, kRuns, 25}, start.lines}};
}

Chart MeasureSparse(const Connection& connection, const std::vector<std::string>& scenes) {
  Chart chart{"Sparse map, on all scenes", "runs", {0, 0, 60, 100}};
  std::vector<ClosedLoop::Recovery> recoveries;
  std::vector<ClosedLoop::Pursuit> pursuits;
  for (const bool log_polar : {false, true}) {
    const std::string sensor = log_polar ? "log-polar" : "uniform";
    std::vector<Curve> of_all_scenes;
    for (const std::string& scene : scenes) {
      std::vector<Curve> curves;
      for (uint64_t seed = 1; seed <= kSeeds; ++seed) {
        const SimulationOptions options{.head = {.log_polar = log_polar}, .seed = seed, .name = "head"};
        Simulation simulation = Simulation::Start(connection, ReadScene(scene, options.head).value(), options).value();
        of_all_scenes.push_back(curves.emplace_back(Learn(simulation, /*runs=*/200, /*every=*/1)));
        pursuits.push_back(ClosedLoop(connection, simulation).Pursue());
        cv::RNG random = SeededRandom(seed, /*purpose=*/3);
        recoveries.push_back(ClosedLoop(connection, simulation).Recover(seed % 2 == 0 ? kPan : kTilt, random));
      }
      PrintCurves(fmt::format("sparse, {}, {}", sensor, std::filesystem::path(scene).filename().string()), curves);
    }
    AddLines(sensor + " sensor", log_polar ? 3 : 2, of_all_scenes, chart);
  }
  using Recovery = ClosedLoop::Recovery;
  using Pursuit = ClosedLoop::Pursuit;
  fmt::print("a weakened motor: percent at first {}, after 100 saccades {}; saccades until it stays at 95% {}\n",
             Spread(recoveries, &Recovery::percent_at_first), Spread(recoveries, &Recovery::percent_at_100),
             Spread(recoveries, &Recovery::saccades_to_95));
  fmt::print("a moving point: moves {}, backwards {}, once it rests {}; largest request {} px, last error {} px\n",
             Spread(pursuits, &Pursuit::moves), Spread(pursuits, &Pursuit::moves_back),
             Spread(pursuits, &Pursuit::moves_after_rest), Spread(pursuits, &Pursuit::largest_lead_pixels),
             Spread(pursuits, &Pursuit::last_error_pixels));
  return chart;
}

absl::Status Measure(const std::string& figure, const std::vector<std::string>& scenes) {
  const ScratchFolder scratch;
  FOVEA_ASSIGN_OR_RETURN(const auto server, Server::Start({.workers = 1, .state = scratch / "state"}));
  const Connection connection = Connection::Over(server->LocalChannel());
  FOVEA_ASSIGN_OR_RETURN(const cv::Mat3b first_scene, ReadScene(scenes.front(), {}));
  const Chart sparse = MeasureSparse(connection, scenes);
  if (figure == "-") return absl::OkStatus();
  std::vector<Chart> charts = MeasureKohonen(connection, first_scene);
  charts.push_back(sparse);
  return WriteWholeFile(figure, ChartsSvg(charts));
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) {
  const bool usable = argc >= 3 && (argv[1] == std::string("-") || std::string(argv[1]).ends_with(".svg"));
  const absl::Status status = usable ? fovea::Measure(argv[1], {argv + 2, argv + argc})
                                     : absl::InvalidArgumentError("usage: bench-saccades FIGURE.svg SCENE...");
  if (!status.ok()) fmt::print(stderr, "{}\n", fovea::Message(status));
  return status.ok() ? 0 : 1;
}
