#pragma once

#include <span>
#include <vector>

#include "src/trajectory/filter/flight_filter.h"
#include "src/trajectory/scene/alignment.h"

namespace fovea::trajectory {

// The properties of a ball that affect its bounces.
struct BallTraits {
  double radius = 0;
  std::optional<BallLook> look;
  std::optional<Impact> last_bounce;
  Alignment alignment;  // Places the model's surfaces for this ball.
};

struct Contact {
  double seconds = 0;  // From the start of the step.
  Facing normal;
  double sigma = 0;  // Of the surface's level.
  Rebound rebound;
};

// A distribution of the time to the bounce. It replaces a floor that is seen in perspective, and so has no one level.
struct BounceTiming {
  double seconds = 0;
  double sigma = 0;
  double lift = 0;  // The upward velocity that a bounce adds.
  double friction = 0;

  // The probability that a flight which has lasted `flown` seconds ends within `ahead` more.
  double Chance(double flown, double ahead) const;
  double MedianWait(double flown) const;
};

// A stream's estimate of its scene: the model's priors and surfaces, updated with the flights and bounces seen so far.
class SceneModel {
 public:
  // `known` must outlive this. A learned correction does better without timing().
  SceneModel(Space space, const FlightPriors& priors, std::span<const Surface> known, bool with_timing);

  void LearnFlight(const FlightFilter& filter);
  void LearnNoise(const Vec3& squared_errors);
  void LearnImpact(const Impact& impact, std::optional<double> first_flight_seconds);
  // Sets where the model's surfaces lie in this stream, to tell them from new ones.
  void Align(const Alignment& alignment);

  int axes() const { return AxesOf(space_); }
  const FlightPriors& priors() const { return priors_; }
  // The median level of the latest bounces, along `up`.
  std::optional<double> recent_level() const { return recent_level_; }

  // Of a ball's first bounce after a hit. Set only in a scene whose floor is seen in perspective.
  const std::optional<BounceTiming>& timing() const { return timing_; }

  // The first surface that a ball meets within one step. `origin` is where it was last seen.
  std::optional<Contact> FindContact(const Flight& flight, double step, const Vec3& origin,
                                     const BallTraits& ball) const;
  // The rebound off the floor at this position, whether or not a floor is known there.
  Rebound FloorRebound(const Vec3& position, const BallTraits& ball) const;

 private:
  // One of `known_` or `seen_` that forecasts bounce off.
  struct Solid {
    Surface surface;
    bool known = false;    // If so, it is in the coordinates of training.
    bool endless = false;  // A wall, or the lowest floor.
  };

  void ChooseSurfaces();
  void FindTiming();
  Rebound ReboundAt(Facing normal, const Vec3& position, const BallTraits& ball) const;

  Space space_;
  bool with_timing_;
  FlightPriors priors_;
  double noise_samples_;
  std::span<const Surface> known_;
  Alignment alignment_;
  std::vector<Impact> impacts_;  // The latest.
  std::vector<Surface> seen_;    // Estimated from `impacts_`.
  std::vector<Solid> solid_;
  std::optional<double> recent_level_;
  std::vector<double> flight_seconds_;  // The latest.
  std::optional<BounceTiming> timing_;
};

// An exponential moving average of the variance, as a sigma. Errors are clipped at three sigmas.
double AdaptSigma(double sigma, double squared_error, double rate);

}  // namespace fovea::trajectory
