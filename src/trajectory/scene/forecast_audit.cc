#include "src/trajectory/scene/forecast_audit.h"

#include <algorithm>

namespace fovea::trajectory {

void ForecastAudit::Note(const Promise& promise, double now, Promises& promises) {
  constexpr size_t kMost = 8;
  const double due = promise.given.seconds;
  while (!promises.empty() && promises.back().given.seconds > due) promises.pop_back();  // The clock was set back.
  if (due <= now || promises.size() > kMost) return;
  if (promises.empty() || due - promises.back().given.seconds >= (due - now) / kMost) promises.push_back(promise);
}

void ForecastAudit::Settle(const std::deque<Sighting>& recent, Promises& promises) {
  const Sighting& last = recent.back();
  constexpr double kNear = 0.002;  // Seconds.
  for (; !promises.empty() && promises.front().given.seconds <= last.seconds + kNear / 10; promises.pop_front()) {
    const Promise& promise = promises.front();
    if (recent.size() < 2) continue;
    const Sighting& before = recent.end()[-2];
    const double span = last.seconds - before.seconds;
    if (span > 0.07 && last.seconds - promise.given.seconds > kNear) continue;  // It fell in a gap.
    const Vec3 truth = Between(before.position, last.position, (promise.given.seconds - before.seconds) / span);

    // The steps start large, since nothing is known of the scene at first. They aim at a little under one miss in ten,
    // as a new scene is more often harder than the old than easier.
    constexpr double kMissShare = 0.085;
    const bool missed = promise.given.ellipse.Reach(truth - promise.given.position) > 1;
    const double rate = std::max(0.02, 0.15 / (1 + ++settled_ / 100));
    log_widening_ = std::clamp(log_widening_ + rate * ((missed ? 1 : 0) - kMissShare), -2.0, 3.0);
    if (promise.corrected == promise.physical) continue;
    const double ratio = (Length(truth - promise.corrected) + 1e-12) / (Length(truth - promise.physical) + 1e-12);
    log_error_ratio_ = std::lerp(log_error_ratio_, std::clamp(std::log(ratio), -2.0, 2.0), 0.005);
  }
}

double ForecastAudit::trust() const { return std::clamp(1 - 5 * log_error_ratio_, 0.0, 1.0); }

}  // namespace fovea::trajectory
