// The paper's model: a linear Kalman filter whose matrices come from regression.
#pragma once

#include <span>
#include <vector>

#include "src/trajectory/train/training_examples.h"

namespace fovea::trajectory {

// The paper's matrix for free flight, before any training.
PaperMatrices KinematicMatrices(int axes, const FlightPriors& priors);

// Fits each axis' transition matrix and process noise by least squares. Empty if the tracks are too short.
std::optional<PaperMatrices> RegressMatrices(std::span<const SmoothedTrack> tracks, int axes);

class PaperFilter {
 public:
  // `matrices` must outlive it.
  PaperFilter(const PaperMatrices& matrices, const FlightPriors& priors, const Measurement& first);

  void Update(const Measurement& measurement);
  // Applies the transition as many times as fit, and a fraction of it for the rest.
  void PredictTo(double seconds);

  Flight flight() const;
  Vec3 sigma() const;

 private:
  const PaperMatrices* matrices_;
  double seconds_;
  std::vector<LinearKalman> axes_;  // One for each axis, of which only x is used.
};

}  // namespace fovea::trajectory
