#pragma once

#include <deque>

#include "src/trajectory/filter/flight_track.h"

namespace fovea::trajectory {

// Checks a stream's forecasts against the samples that follow. From their errors it calibrates the size of the
// ellipses, and the weight of the learned correction.
class ForecastCalibrator {
 public:
  struct PendingForecast {
    Forecast forecast;
    Vec3 physical, corrected;  // Equal if no correction was tried.
  };
  using PendingForecasts = std::deque<PendingForecast>;  // Of one track.

  // Keeps a few forecasts within each length of the horizon, and drops the others.
  static void Record(const PendingForecast& pending_forecast, double now, PendingForecasts& pending);
  // Scores the pending forecasts whose time the latest measurement has reached.
  void Evaluate(const std::deque<Measurement>& recent, PendingForecasts& pending);

  // The factor that makes the ellipses cover 90% of the true positions.
  double ellipse_scale() const { return std::exp(log_ellipse_scale_); }
  // Falls from 1 to 0 if the learned correction does worse on this stream than the physical model.
  double trust() const;

 private:
  double log_ellipse_scale_ = 0;
  double evaluated_ = 0;
  double log_error_ratio_ = -0.2;  // Corrected over physical. It starts with the gain seen in training.
};

}  // namespace fovea::trajectory
