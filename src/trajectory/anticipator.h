#pragma once

#include <memory>

#include <absl/status/statusor.h>

#include "fovea/trajectory/anticipation.h"

namespace fovea {

struct TrajectoryModel;  // A plain value, from model.h. Streams share it and never change it.

// The untrained model: physics alone. It serves both spaces, and estimates the direction of gravity from the stream.
std::shared_ptr<const TrajectoryModel> BuiltInTrajectoryModel();

struct AnticipatorOptions {
  Space space = Space::kPixels;
  double horizon_seconds = 0.2;  // From 0 to 5.
  int path_points = 0;           // From 0 to 64.

  absl::Status Validate() const;
};

// Tracks and forecasts the balls of one stream, and estimates the scene's gravity, surfaces and noise online. It is
// causal, and its time per sample and its memory are bounded. Not thread-safe.
class Anticipator {
 public:
  // Beyond this many tracks, the least recently updated one is ended.
  static constexpr int kMaxTracks = 1024;

  // InvalidArgument for bad options, or a model that was trained in the other space.
  static absl::StatusOr<Anticipator> Create(std::shared_ptr<const TrajectoryModel> model,
                                            const AnticipatorOptions& options);
  Anticipator(Anticipator&&) noexcept;
  Anticipator& operator=(Anticipator&&) noexcept;
  ~Anticipator();

  // Samples of different tracks may be interleaved, and each track has its own clock. A bad sample does no harm.
  Anticipation Observe(const BallSample& sample);

  // Frees a track. A later sample with its number begins a new one.
  void EndTrack(int64_t track);

  // For a new scene, as after a cut: ends all tracks, and forgets what was estimated from the stream.
  void Reset();

 private:
  struct State;
  explicit Anticipator(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace fovea
