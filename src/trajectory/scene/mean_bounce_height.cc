#include "src/trajectory/scene/mean_bounce_height.h"

#include <tuple>

#include "src/trajectory/statistics.h"

namespace fovea::trajectory {

LearnedCorrection::MeanBounceHeight FitMeanBounceHeight(std::span<const JudgedLanding> landings, int up_axis) {
  std::vector<double> levels;
  std::vector<double> errors;
  for (const JudgedLanding& landing : landings) {
    levels.push_back(landing.level);
    errors.push_back(std::abs(landing.error[up_axis]));
  }
  LearnedCorrection::MeanBounceHeight usual{.level = Median(levels), .range = 2 * Quantile(errors, 0.95)};
  LearnedCorrection::MeanBounceHeight best = usual;
  const double slight = Median(errors) / 2 + 1e-12;  // Keeps lucky hits from ruling the logarithms.
  double least = INFINITY;
  constexpr int kPulls = 10;
  for (int i = 0; i <= kPulls; ++i) {
    usual.pull = static_cast<double>(i) / kPulls;
    double cost = 0;
    for (JudgedLanding landing : landings) {
      landing.error[up_axis] += PullTowards(usual, landing.level + landing.error[up_axis]);
      cost += std::log(Length(landing.error) + slight);
    }
    if (cost < least) std::tie(best, least) = std::pair(usual, cost);
  }
  return best;
}

double PullTowards(const LearnedCorrection::MeanBounceHeight& usual, double level) {
  const double gap = usual.level - level;
  if (!(std::abs(gap) < 2 * usual.range)) return 0;
  return gap * usual.pull * std::min(2 - std::abs(gap) / usual.range, 1.0);
}

}  // namespace fovea::trajectory
