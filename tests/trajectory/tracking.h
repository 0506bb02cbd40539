#pragma once

#include "src/trajectory/anticipator.h"
#include "src/trajectory/train/trainer.h"
#include "tests/support/status_matchers.h"
#include "tests/support/throws.h"

namespace fovea {

inline constexpr size_t kAhead = 12;  // Samples to the default horizon.

inline Anticipator AnticipatorOf(const TrajectoryModel& model = {}, const AnticipatorOptions& options = {}) {
  return Anticipator::Create(std::make_shared<TrajectoryModel>(model), options).value();
}

inline std::vector<Anticipation> Follow(Anticipator& anticipator, const std::vector<BallSample>& samples) {
  std::vector<Anticipation> answers;
  for (const BallSample& sample : samples) answers.push_back(anticipator.Observe(sample));
  return answers;
}

// The mean, over the forecasts that were made at samples `from` to `to`.
inline double ForecastError(const std::vector<Anticipation>& answers, const Throw& thrown, size_t from, size_t to) {
  double sum = 0;
  for (size_t i = from; i < to; ++i) sum += Length(answers.at(i).ahead.position - thrown.truth.at(i + kAhead));
  return sum / static_cast<double>(to - from);
}

// The last sample before the first bounce.
inline size_t SampleOfBounce(const Throw& thrown) { return static_cast<size_t>(thrown.bounces.at(0).seconds * 60); }

inline absl::StatusOr<TrainedTrajectoryModel> TrainOn(const std::vector<Throw>& throws,
                                                      const TrajectoryTrainingOptions& options = {.effort = 0}) {
  FOVEA_ASSIGN_OR_RETURN(TrajectoryTrainer trainer, TrajectoryTrainer::Create(options));
  for (const Throw& thrown : throws) {
    for (const BallSample& sample : thrown.samples) trainer.Add(sample);
  }
  while (!trainer.done()) trainer.Step();
  return trainer.Finish();
}

inline std::vector<Throw> Lobs(const ThrowPhysics& physics, int count, int first = 0) {
  std::vector<Throw> lobs;
  for (int i = first; i < first + count; ++i) lobs.push_back(SimulateLob(physics, i));
  return lobs;
}

}  // namespace fovea
