#pragma once

#include <span>
#include <vector>

#include "src/trajectory/train/correction_fit.h"

namespace fovea::trajectory {

using TrackSamples = std::vector<BallSample>;

// The ground truth of training: a whole track without its outliers, and its bounces.
struct SmoothedTrack {
  std::vector<Measurement> measurements;  // The accepted ones, in order of time.
  std::vector<Impact> impacts;
  double step_seconds = 0;  // The median interval between them.

  // Runs the tracker over the samples, which also updates `scene`.
  static SmoothedTrack Of(const TrackSamples& samples, SceneModel& scene);

  // Empty in a gap and past the end.
  std::optional<Vec3> PositionAt(double seconds) const;
  // The first bounce after `seconds`, at the position of the sample nearest to it.
  std::optional<Measurement> LandingAfter(double seconds) const;
};

// Tracks `samples`, which may be a subset of those behind `truth`, and adds an example for a random `share` of them.
void AddExamples(const TrackSamples& samples, const SmoothedTrack& truth, SceneModel& scene, const Vec3& centre,
                 const TrainingExample& blank, double share, Rng& rng, std::vector<TrainingExample>& examples);

// Data augmentation: the track as a worse detector would have given it, with a later start and lost samples.
TrackSamples Degrade(const TrackSamples& samples, Rng& rng);

}  // namespace fovea::trajectory
