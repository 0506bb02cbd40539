#pragma once

#include <map>
#include <vector>

#include "src/trajectory/train/training_examples.h"

namespace fovea::trajectory {

// Collects samples into segments of one track each. When it is full, it keeps every second segment, then every fourth.
class TrackSampler {
 public:
  static constexpr size_t kMinSegmentSamples = 8;

  explicit TrackSampler(int64_t max_samples) : max_samples_(max_samples) {}

  void Add(const BallSample& sample);
  // In the order in which they began, without the short ones.
  std::vector<TrackSamples> Take();

  int64_t offered() const { return offered_; }

 private:
  struct Open {
    int64_t segment;
    int samples = 0;
  };

  int64_t max_samples_;
  int64_t offered_ = 0;
  int64_t held_ = 0;
  int64_t begun_ = 0;
  int64_t stride_ = 1;
  std::map<int64_t, Open> open_;              // By track number.
  std::map<int64_t, TrackSamples> segments_;  // By segment number.
};

// Initial estimates that hold in any unit and for any direction of gravity. With too little data, the built-in ones.
FlightPriors EstimatePriors(std::span<const TrackSamples> tracks, Space space);

Vec3 CentreOf(std::span<const TrackSamples> tracks);

}  // namespace fovea::trajectory
