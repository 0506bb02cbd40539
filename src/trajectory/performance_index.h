// How closely the anticipatory gaze matches a person's, in position and in time.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fovea/trajectory/geometry.h"

namespace fovea {

struct TimedGaze {
  double seconds = 0;
  Vec3 point;
};

// One ball, and both gazes on it. The model's is in order of time. Several people may share `human`.
struct GazeTrial {
  std::vector<TimedGaze> model;
  std::vector<TimedGaze> human;
};

enum class GazeDistance {
  kLength,   // In the points' unit.
  kDegrees,  // Between their directions from the origin.
};

struct PerformanceIndex {
  static constexpr double kLongestLead = 0.3;

  size_t samples = 0;       // The samples of human gaze for which the model has a gaze.
  double mean_error = 0;    // Between the two gazes at the same time.
  double lead_seconds = 0;  // How much earlier the model is: the time shift with the least error.
  double place = 0;         // 1 - mean_error over the error of fixating each trial's mean human gaze; at least 0.
  double time = 0;          // 1 - |lead_seconds| / kLongestLead.
  double index = 0;         // Their geometric mean: 1 for the same gaze.
};

// Empty if the gazes share no time.
std::optional<PerformanceIndex> CompareGaze(std::span<const GazeTrial> trials, GazeDistance distance);

}  // namespace fovea
