#pragma once

#include <span>
#include <vector>

#include "src/trajectory/filter/flight_filter.h"

namespace fovea::trajectory {

// What matters of a ball when it bounces.
struct BallTraits {
  double radius = 0;
  std::optional<BallLook> look;
  std::optional<Impact> last_bounce;
};

struct Contact {
  double seconds = 0;  // From the start of the step.
  Facing normal;
  double sigma = 0;  // Of the surface's level.
  Rebound rebound;
};

// Seen in depth, a floor has no one level. What is left to go by is how long flights last.
struct BounceTiming {
  double seconds = 0;
  double sigma = 0;
  double lift = 0;  // The velocity upwards that a bounce adds.
  double friction = 0;

  // That a flight which has lasted `flown` ends within `ahead`.
  double Chance(double flown, double ahead) const;
  double MedianWait(double flown) const;
};

// What a stream knows of its scene: the model's knowledge, bent by the flights and bounces that it has seen.
class SceneKnowledge {
 public:
  // `known` must outlive this. A learned correction does better without timing().
  SceneKnowledge(Space space, const FlightPriors& priors, std::span<const Surface> known, bool with_timing);

  void LearnFlight(const FlightFilter& filter);
  void LearnNoise(const Vec3& squared_errors);
  void LearnImpact(const Impact& impact, std::optional<double> first_flight_seconds);

  int axes() const { return AxesOf(space_); }
  const FlightPriors& priors() const { return priors_; }
  // Along `up`, the level of the latest bounces.
  std::optional<double> recent_level() const { return recent_level_; }

  // Of a ball's first bounce after a stroke, in a scene whose floor has no level.
  const std::optional<BounceTiming>& timing() const { return timing_; }

  // The first surface that a ball meets within one step. `origin` is where it was last seen.
  std::optional<Contact> FindContact(const Flight& flight, double step, const Vec3& origin,
                                     const BallTraits& ball) const;
  // For a bounce off the floor at this place, whether or not one is known there.
  Rebound FloorRebound(const Vec3& position, const BallTraits& ball) const;

 private:
  void ChooseSurfaces();
  void FindTiming();
  Rebound ReboundAt(Facing normal, const Vec3& position, const BallTraits& ball) const;

  Space space_;
  bool with_timing_;
  FlightPriors priors_;
  double noise_samples_;
  std::span<const Surface> known_;
  std::vector<Impact> impacts_;  // The latest.
  std::vector<Surface> seen_;    // From those.
  std::vector<Surface> solid_;   // Those of known_ and seen_ that balls are expected to meet.
  double lowest_ = 0;            // A floor this low has no edge.
  std::optional<double> recent_level_;
  std::vector<double> flight_seconds_;  // The latest.
  std::optional<BounceTiming> timing_;
};

// Moves a sigma towards a new squared error by `rate`. A wild error counts as a large one.
double AdaptSigma(double sigma, double squared_error, double rate);

}  // namespace fovea::trajectory
