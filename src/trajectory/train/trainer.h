#pragma once

#include <map>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "fovea/trajectory/anticipation.h"
#include "src/trajectory/model.h"

namespace fovea {

struct TrajectoryTrainingOptions {
  Space space = Space::kPixels;
  TrajectoryMethod method = TrajectoryMethod::kPhysics;
  // If set, it is trained further: its bounces are kept, and its priors and networks are the starting point.
  std::shared_ptr<const TrajectoryModel> parent;
  double effort = 1;  // Scales the training steps of the learned correction. With 0 there is no correction.
};

struct TrainedTrajectoryModel {
  TrajectoryModel model;
  std::string summary;
  std::map<std::string, double> scores;  // On held-out tracks.
};

// Learns from tracks without labels. Add() them all, Step() until done(), and Finish(). The same samples give the
// same model. Not thread-safe.
class TrajectoryTrainer {
 public:
  // Beyond this many samples, whole segments of track are skipped at even intervals, so memory stays below kMaxBytes.
  static constexpr int64_t kMaxSamples = 200'000;
  static constexpr int64_t kMaxBytes = int64_t{160} << 20;

  // InvalidArgument for a parent from the other space, or one that cannot be trained further.
  static absl::StatusOr<TrajectoryTrainer> Create(const TrajectoryTrainingOptions& options);
  TrajectoryTrainer(TrajectoryTrainer&&) noexcept;
  ~TrajectoryTrainer();

  // Samples of different tracks may be interleaved.
  void Add(const BallSample& sample);

  bool done() const;
  void Step();  // A slice of the work, of some tens of milliseconds.

  // InvalidArgument if no track was long enough to learn from.
  absl::StatusOr<TrainedTrajectoryModel> Finish();

 private:
  class Work;
  explicit TrajectoryTrainer(std::unique_ptr<Work> work);

  std::unique_ptr<Work> work_;
};

}  // namespace fovea
