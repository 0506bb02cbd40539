#pragma once

#include "src/trajectory/correction/features.h"
#include "src/trajectory/correction/perceptron.h"

namespace fovea::trajectory {

// A correction has one network for each cross-validation fold. With fewer tracks than folds, some train on all tracks.
inline constexpr int kFolds = 8;

// The decoded outputs of one head of the networks.
struct HeadPrediction {
  Vec3 shift;
  double gate = 0;
  Vec3 sigma;
  double odds = 0;  // Only for the bounce's position: the log odds that there will be a bounce.

  static HeadPrediction From(std::span<const float> outputs, int head, double scale);
  Vec3 Apply(const HeadBasis& basis) const { return basis.base + shift + basis.alternative * gate; }
};

struct Corrections {
  std::array<HeadPrediction, kHeads> heads;  // Here `sigma` holds the half-axes of the 90% ellipse.
  double trust = 0;  // Falls from 1 to 0 as the features leave the range that was seen in training.
};

void Standardize(const Features& features, const LearnedCorrection& correction, std::span<float> inputs);

// Applies a learned correction, which must outlive it.
class Corrector {
 public:
  Corrector(const LearnedCorrection& correction, int up_axis);

  // Call after each sample that `track` has used, to keep the usual height of a bounce up to date.
  void LearnBounceHeight(const FlightTrack& track);

  Corrections Run(const FlightTrack& track, const SceneModel& scene, const FlightPath& path);

  // Corrects the physical model's forecast for `seconds` ahead.
  Forecast Ahead(const Corrections& corrections, const FlightPath& path, double seconds, Forecast physical) const;
  // Corrects its forecast of the next bounce. Times count from the start of `path`.
  std::optional<BounceForecast> Landing(const Corrections& corrections, const FlightPath& path,
                                        std::optional<BounceForecast> physical) const;

 private:
  const LearnedCorrection& correction_;
  int up_axis_;
  Perceptron network_;
  std::vector<double> bounce_heights_;  // Of the samples nearest to the stream's latest bounces.
};

}  // namespace fovea::trajectory
