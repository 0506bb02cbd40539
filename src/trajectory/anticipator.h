#pragma once

#include <memory>

#include <absl/status/statusor.h>

#include "fovea/trajectory/anticipation.h"

namespace fovea {

struct TrajectoryModel;  // A plain value, from model.h. Streams share it and never change it.

// From physics and simulation alone. It serves both spaces, and finds out along which axis things fall.
std::shared_ptr<const TrajectoryModel> BuiltInTrajectoryModel();

struct AnticipatorOptions {
  Space space = Space::kPixels;
  double horizon_seconds = 0.2;  // From 0 to 5.
  int path_points = 0;           // From 0 to 64.

  absl::Status Validate() const;
};

// Follows the balls of one stream, and learns the scene's gravity, surfaces and noise from them as it goes. An answer
// uses its sample and earlier ones only. Time for a sample and memory are bounded. Not thread-safe.
class Anticipator {
 public:
  // Past this many, the track that has waited longest for a sample is ended.
  static constexpr int kMaxTracks = 1024;

  // InvalidArgument for bad options, or a model that was trained in the other space.
  static absl::StatusOr<Anticipator> Create(std::shared_ptr<const TrajectoryModel> model,
                                            const AnticipatorOptions& options);
  Anticipator(Anticipator&&) noexcept;
  Anticipator& operator=(Anticipator&&) noexcept;
  ~Anticipator();

  // Tracks may take turns, and each has its own clock. No sample, however bad, harms its track.
  Anticipation Observe(const BallSample& sample);

  // Frees a track. A later sample with its number begins a new one.
  void EndTrack(int64_t track);

  // For a new scene, as after a cut: ends all tracks, and forgets what the stream has taught.
  void Reset();

 private:
  struct State;
  explicit Anticipator(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace fovea
