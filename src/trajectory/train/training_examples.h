#pragma once

#include <span>
#include <vector>

#include "src/trajectory/train/correction_fit.h"

namespace fovea::trajectory {

using TrackSamples = std::vector<BallSample>;

// A track as it is known in hindsight.
struct SmoothedTrack {
  std::vector<Sighting> sightings;  // Those that were believed, in order of time.
  std::vector<Impact> impacts;
  double step_seconds = 0;  // Typical.

  // Takes the scene through the track.
  static SmoothedTrack Of(const TrackSamples& samples, SceneKnowledge& scene);

  // Empty in a gap and past the end.
  std::optional<Vec3> PositionAt(double seconds) const;
  // The first bounce after `seconds`, at the place where it shows in the samples.
  std::optional<Sighting> LandingAfter(double seconds) const;
};

// Follows `samples`, which may be only some of those behind `truth`. Adds a lesson for a `share` of them.
void AddLessons(const TrackSamples& samples, const SmoothedTrack& truth, SceneKnowledge& scene, const Vec3& centre,
                const TrainingExample& blank, double share, Dice& dice, std::vector<TrainingExample>& lessons);

// As a worse tracker would have given it: with a later start and lost samples.
TrackSamples Damaged(const TrackSamples& samples, Dice& dice);

}  // namespace fovea::trajectory
