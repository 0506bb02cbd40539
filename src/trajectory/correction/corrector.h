#pragma once

#include "src/trajectory/correction/features.h"
#include "src/trajectory/correction/perceptron.h"

namespace fovea::trajectory {

// The networks of a correction. With fewer tracks than this, some of them are trained on all.
inline constexpr int kFolds = 8;

// What the networks make of one head.
struct HeadAnswer {
  Vec3 shift;
  double gate = 0;
  Vec3 sigma;
  double odds = 0;  // Of the landing's place only: the log of the odds that there will be one.

  static HeadAnswer From(std::span<const float> outputs, int head, double scale);
  Vec3 Apply(const HeadBasis& basis) const { return basis.base + shift + basis.lever * gate; }
};

struct Corrections {
  std::array<HeadAnswer, kHeads> heads;  // Here `sigma` holds the half-axes of the 90% ellipse.
  double trust = 0;                      // Falls from 1 to 0 as the features leave the range of training.
};

void Standardize(const Features& features, const LearnedCorrection& correction, std::span<float> inputs);

// Runs a correction, which must outlive it.
class Corrector {
 public:
  Corrector(const LearnedCorrection& correction, int up_axis);

  Corrections Run(const FlightTrack& track, const SceneKnowledge& scene, const FlightPath& path);

  // The forecast `seconds` ahead, given that of the physics.
  Forecast Ahead(const Corrections& corrections, const FlightPath& path, double seconds, Forecast physical) const;
  // Likewise. Its time counts from the path's start.
  std::optional<BounceForecast> Landing(const Corrections& corrections, const FlightPath& path,
                                        std::optional<BounceForecast> physical) const;

 private:
  const LearnedCorrection& correction_;
  int up_axis_;
  Perceptron network_;
};

}  // namespace fovea::trajectory
