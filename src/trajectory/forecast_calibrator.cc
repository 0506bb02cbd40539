#include "src/trajectory/forecast_calibrator.h"

#include <algorithm>

namespace fovea::trajectory {

void ForecastCalibrator::Record(const PendingForecast& pending_forecast, double now, PendingForecasts& pending) {
  constexpr size_t kMaxPending = 8;
  const double due = pending_forecast.forecast.seconds;
  while (!pending.empty() && pending.back().forecast.seconds > due) pending.pop_back();  // The clock was set back.
  if (due <= now || pending.size() > kMaxPending) return;
  if (pending.empty() || due - pending.back().forecast.seconds >= (due - now) / kMaxPending)
    pending.push_back(pending_forecast);
}

void ForecastCalibrator::Evaluate(const std::deque<Measurement>& recent, PendingForecasts& pending) {
  for (; !pending.empty() && IsReached(pending.front().forecast.seconds, recent); pending.pop_front()) {
    const PendingForecast& pending_forecast = pending.front();
    const std::optional<Vec3> reached = PositionReached(pending_forecast.forecast.seconds, recent);
    if (!reached) continue;
    const Vec3& truth = *reached;

    // Stochastic approximation of a quantile. The steps start large, since nothing is known of the scene at first. The
    // target is a little under one miss in ten, as a new scene is more often harder than the last than easier.
    constexpr double kMissShare = 0.085;
    const bool missed =
        pending_forecast.forecast.ellipse.NormalizedDistance(truth - pending_forecast.forecast.position) > 1;
    const double rate = std::max(0.02, 0.15 / (1 + ++evaluated_ / 100));
    log_ellipse_scale_ = std::clamp(log_ellipse_scale_ + rate * ((missed ? 1 : 0) - kMissShare), -2.0, 3.0);
    if (pending_forecast.corrected == pending_forecast.physical) continue;
    const double ratio =
        (Length(truth - pending_forecast.corrected) + 1e-12) / (Length(truth - pending_forecast.physical) + 1e-12);
    log_error_ratio_ = std::lerp(log_error_ratio_, std::clamp(std::log(ratio), -2.0, 2.0), 0.005);
  }
}

double ForecastCalibrator::trust() const { return std::clamp(1 - 5 * log_error_ratio_, 0.0, 1.0); }

}  // namespace fovea::trajectory
