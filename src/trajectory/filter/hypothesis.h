#pragma once

#include <optional>
#include <vector>

#include "src/trajectory/scene/scene_model.h"

namespace fovea::trajectory {

// One explanation of a track's samples: where the ball flew, bounced or was hit, and which samples were outliers.
struct Hypothesis {
  FlightFilter filter;
  double score = 0;  // Its log odds.
  bool rolling = false;
  bool accepted_sample = true;  // False if it treats the latest sample as an outlier.
  int samples = 1;              // In the current flight.
  double birth_seconds = 0;     // When it began as a new track, independent of earlier samples.
  Flight start;                 // The state at the start of the current flight.
  // The previous flight at its last sample, and its number of samples.
  std::optional<Flight> before;
  int samples_before = 0;
  bool bounced = false;  // Whether that flight seems to have ended on a floor or a wall.
};

struct Measurement {
  double seconds = 0;
  Vec3 position;
};

// Adds the hypotheses that a new track starts at this measurement: in flight, and rolling.
void AddNewTrack(const Measurement& measurement, const Vec3& noise, const SceneModel& scene, double score,
                 std::vector<Hypothesis>& hypotheses);

// Adds the children of `parent` for a measurement: the same flight and, with `changes`, a new one after a bounce or a
// hit.
void AddChildren(const Hypothesis& parent, const Measurement& measurement, const Vec3& noise, const SceneModel& scene,
                 const BallTraits& ball, bool changes, std::vector<Hypothesis>& hypotheses);

// Where the hypothesis' current flight meets its previous one, if that was a bounce.
std::optional<Impact> MeasureImpact(const Hypothesis& hypothesis, Facing up, const BallTraits& ball);

// After a longer gap between samples, a track starts again.
inline constexpr double kMaxGapSeconds = 1.5;

}  // namespace fovea::trajectory
