#pragma once

#include <deque>

#include "fovea/trajectory/anticipation.h"
#include "src/trajectory/filter/hypothesis.h"

namespace fovea::trajectory {

// One ball. It keeps the few likeliest accounts of its samples, so that later samples settle whether a surprise was a
// bounce, a stroke or a bad measurement.
class FlightTrack {
 public:
  // Teaches the scene what the sample shows.
  SampleUse Take(const BallSample& sample, SceneKnowledge& scene);

  bool known() const { return !accounts_.empty(); }
  const BallTraits& ball() const { return ball_; }
  // The bounce that the latest sample confirmed, some samples after it happened.
  const std::optional<Impact>& confirmed() const { return confirmed_; }
  // At the end of a track: one that too few samples have followed for that.
  std::optional<Impact> Unconfirmed(const SceneKnowledge& scene) const;

  // These need known().
  const Hypothesis& best() const { return accounts_.front(); }
  Flight flight() const;  // At the latest sample that was believed.
  const std::deque<Sighting>& recent() const { return recent_; }
  const Sighting& first() const { return first_; }
  const Vec3& noise() const { return noise_; }
  int bounces() const;
  // Or since it was first seen. Empty once it has bounced.
  std::optional<double> SecondsSinceStroke() const;

 private:
  void Branch(const Sighting& sighting, const SceneKnowledge& scene);
  void Remember(const Sighting& sighting, SceneKnowledge& scene);
  void Teach(SceneKnowledge& scene);

  std::vector<Hypothesis> accounts_;  // The likeliest first.
  BallTraits ball_;
  Sighting first_;
  std::deque<Sighting> recent_;
  Vec3 noise_;
  int bounces_ = 0;
  double struck_at_ = 0;
  bool landed_ = false;  // Since then.
  std::optional<Impact> confirmed_;
  double measured_until_ = -INFINITY;  // The start of the last flight whose bounce was looked for.
  double taught_until_ = -INFINITY;    // And of the last that the scene has learned from.
};

// False for one that is not finite, or so large that squares and sums would lose it.
bool IsUsable(const Vec3& position);
bool IsUsableTime(double seconds);

}  // namespace fovea::trajectory
