#pragma once

#include <optional>
#include <vector>

#include "src/trajectory/scene/scene_knowledge.h"

namespace fovea::trajectory {

// One account of a track's samples: where the ball flew, bounced or was struck, and which samples were wrong.
struct Hypothesis {
  FlightFilter filter;
  double score = 0;  // The log of its odds.
  bool rolling = false;
  bool took_sample = true;  // The latest.
  int samples = 1;          // Of this flight.
  double born_seconds = 0;  // When it began, owing nothing to earlier samples.
  Flight start;             // Of this flight.
  // The flight before, at its last sample, and how many it had.
  std::optional<Flight> before;
  int samples_before = 0;
  bool bounced = false;  // Whether a floor or wall ended that flight, as far as can be told yet.
};

struct Sighting {
  double seconds = 0;
  Vec3 position;
};

// The accounts that begin at this sample.
void Begin(const Sighting& sighting, const Vec3& noise, const SceneKnowledge& scene, double score,
           std::vector<Hypothesis>& accounts);

// Adds the ways in which `parent` can take the sample: in flight or, with `changes`, after a bounce or a stroke.
void Continue(const Hypothesis& parent, const Sighting& sighting, const Vec3& noise, const SceneKnowledge& scene,
              const BallTraits& ball, bool changes, std::vector<Hypothesis>& accounts);

// Where the account's flight meets the one before, if that was a bounce.
std::optional<Impact> MeasureImpact(const Hypothesis& account, Facing up, const BallTraits& ball);

// A track that waits longer for a sample begins again.
inline constexpr double kLongestGap = 1.5;

}  // namespace fovea::trajectory
