#pragma once

#include <deque>

#include "fovea/trajectory/anticipation.h"
#include "src/trajectory/filter/hypothesis.h"

namespace fovea::trajectory {

// Multiple-hypothesis tracking of one ball. It keeps the few likeliest explanations of the samples, so that later
// samples decide whether a large innovation was a bounce, a hit or an outlier.
class FlightTrack {
 public:
  // Updates the track, and the scene with what the sample shows.
  SampleUse Update(const BallSample& sample, SceneModel& scene);

  // Sets where this ball meets the model's surfaces.
  void Align(const Alignment& alignment) { ball_.alignment = alignment; }

  bool known() const { return !hypotheses_.empty(); }
  const BallTraits& ball() const { return ball_; }
  // The bounce that the latest sample confirmed. That comes some samples after the bounce itself.
  const std::optional<Impact>& confirmed() const { return confirmed_; }
  // For the end of a track: a bounce with too few samples after it to be confirmed.
  std::optional<Impact> Unconfirmed(const SceneModel& scene) const;

  // These need known().
  const Hypothesis& best() const { return hypotheses_.front(); }
  Flight flight() const;  // The weighted mean of the hypotheses, at the latest accepted sample.
  const std::deque<Measurement>& recent() const { return recent_; }
  const Measurement& first() const { return first_; }
  const Vec3& noise() const { return noise_; }
  int bounces() const;
  // Since the ball was last hit or first seen. Empty once it has bounced.
  std::optional<double> SecondsSinceHit() const;

 private:
  void Branch(const Measurement& measurement, const SceneModel& scene);
  void AddToHistory(const Measurement& measurement, SceneModel& scene);
  void UpdateScene(SceneModel& scene);

  std::vector<Hypothesis> hypotheses_;  // The likeliest first.
  BallTraits ball_;
  Measurement first_;
  std::deque<Measurement> recent_;
  Vec3 noise_;
  int bounces_ = 0;
  double hit_at_ = 0;
  bool landed_ = false;  // Since `hit_at_`.
  std::optional<Impact> confirmed_;
  double measured_until_ = -INFINITY;  // Flights that start up to this time have been checked for a bounce.
  double learned_until_ = -INFINITY;   // The scene's priors have been updated with the flight up to this time.
};

// Whether the latest of a track's `recent` measurements has reached a time.
bool IsReached(double seconds, const std::deque<Measurement>& recent);
// Where the ball was at a time that only the latest measurement has reached. Empty if that fell in a gap.
std::optional<Vec3> PositionReached(double seconds, const std::deque<Measurement>& recent);

// False for values that are not finite, or so large that squares and sums would lose their precision.
bool IsUsable(const Vec3& position);
bool IsUsableTime(double seconds);

}  // namespace fovea::trajectory
