// Searches for the schedule with which the Kohonen map reaches 90% soonest. It uses no pictures, to try hundreds.
#include <fmt/format.h>

#include "tests/support/blind_head.h"

namespace fovea {
namespace {

constexpr int kGiveUpRuns = 20'000;

// The mean over a few seeds, or infinity as soon as that cannot be below `to_beat`.
double MeanRunsToNinety(int max_corrective, const KohonenSchedule& schedule, double to_beat) {
  constexpr int kSeeds = 3;
  double total = 0;
  for (uint64_t seed = 100; seed < 100 + kSeeds; ++seed) {
    BlindHead head({}, seed);
    Calibration calibration =
        Calibration::Create(head.device, {MapMethod::kKohonen, max_corrective, seed, schedule}).value();
    int runs = 0;
    for (double direct = 0; direct < 90; direct = head.Evaluate(calibration.map(), 2000).direct_percent) {
      runs += direct < 85 ? 600 : 200;
      if (runs > 1.3 * to_beat || !head.RunUntil(calibration, runs).ok()) return INFINITY;
    }
    total += runs;
  }
  return total / kSeeds;
}

KohonenSchedule Mutated(KohonenSchedule schedule, cv::RNG& random) {
  for (double* value : {&schedule.first.gain, &schedule.first.width, &schedule.last.gain, &schedule.last.width,
                        &schedule.decay_runs, &schedule.random_share}) {
    *value *= std::exp(random.gaussian(0.25));
  }
  for (double* gain : {&schedule.first.gain, &schedule.last.gain}) *gain = std::min(*gain, 0.99);
  return schedule;
}

void Tune(int max_corrective, int trials) {
  cv::RNG random = SeededRandom(max_corrective, 0);
  KohonenSchedule best = KohonenSchedule::TunedFor(max_corrective);
  double fewest = kGiveUpRuns;
  for (int trial = 0; trial < trials; ++trial) {
    const KohonenSchedule schedule = trial == 0 ? best : Mutated(best, random);
    const double runs = MeanRunsToNinety(max_corrective, schedule, fewest);
    if (runs >= fewest) continue;
    best = schedule;
    fewest = runs;
    fmt::print("{},{},{:.0f},{:.2f},{:.2f},{:.2f},{:.2f},{:.0f},{:.3f}\n", max_corrective, trial, runs, best.first.gain,
               best.first.width, best.last.gain, best.last.width, best.decay_runs, best.random_share);
  }
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) {
  fmt::print("max_corrective,trial,runs,first_gain,first_width,last_gain,last_width,decay_runs,random_share\n");
  for (const int max_corrective : {1, 5, 10}) fovea::Tune(max_corrective, argc > 1 ? std::atoi(argv[1]) : 60);
}
