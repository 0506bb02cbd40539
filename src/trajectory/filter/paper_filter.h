// The paper's model: a linear Kalman filter whose matrices come from regression.
#pragma once

#include <span>
#include <vector>

#include "src/trajectory/train/training_examples.h"

namespace fovea::trajectory {

// The paper's matrix for free flight, before any training.
PaperMatrices KinematicMatrices(int axes, const FlightPriors& priors);

// For each axis and each entry of the state, the plane through the examples. Empty if the tracks are too short.
std::optional<PaperMatrices> RegressMatrices(std::span<const SmoothedTrack> tracks, int axes);

class PaperFilter {
 public:
  // `matrices` must outlive it.
  PaperFilter(const PaperMatrices& matrices, const FlightPriors& priors, const Sighting& first);

  void Update(const Sighting& sighting);
  // Runs the prediction as many times as it takes, and a part of a step for what is left.
  void PredictTo(double seconds);

  Flight flight() const;
  Vec3 sigma() const;

 private:
  const PaperMatrices* matrices_;
  double seconds_;
  std::vector<LinearKalman> axes_;  // Each uses its x alone.
};

}  // namespace fovea::trajectory
