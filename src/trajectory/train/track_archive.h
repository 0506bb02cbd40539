#pragma once

#include <map>
#include <vector>

#include "src/trajectory/train/training_examples.h"

namespace fovea::trajectory {

// Collects samples into stretches of one track each. When it is full, it keeps every second stretch, then every fourth.
class TrackArchive {
 public:
  static constexpr size_t kShortestStretch = 8;

  explicit TrackArchive(int64_t most_samples) : most_samples_(most_samples) {}

  void Add(const BallSample& sample);
  // In the order in which they began, without the short ones.
  std::vector<TrackSamples> Take();

  int64_t offered() const { return offered_; }

 private:
  struct Open {
    int64_t stretch;
    int samples = 0;
  };

  int64_t most_samples_;
  int64_t offered_ = 0;
  int64_t held_ = 0;
  int64_t begun_ = 0;
  int64_t stride_ = 1;
  std::map<int64_t, Open> open_;               // By track.
  std::map<int64_t, TrackSamples> stretches_;  // By number.
};

// First guesses that hold in any unit and for any way up. Where the tracks say nothing, the built-in ones stay.
FlightPriors GuessPriors(std::span<const TrackSamples> tracks, Space space);

Vec3 CentreOf(std::span<const TrackSamples> tracks);

}  // namespace fovea::trajectory
