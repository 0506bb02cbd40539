#include "src/saccade/kohonen_schedule.h"

#include <cmath>

namespace fovea {

KohonenSchedule KohonenSchedule::TunedFor(int max_corrective) {
  // With few corrections, a high first gain can turn a whole region the wrong way, where no correction then gets
  // nearer.
  if (max_corrective < 4) return {.first = {0.25, 3}, .last = {0.6, 0.4}, .decay_runs = 800, .random_share = 0.3};
  return {.first = {0.8, 3.1}, .last = {0.27, 0.51}, .decay_runs = 570, .random_share = 0.12};
}

KohonenMap::Plasticity KohonenSchedule::At(int run) const {
  const double left = decay_runs / (decay_runs + run);
  return {std::lerp(last.gain, first.gain, left), std::lerp(last.width, first.width, left)};
}

}  // namespace fovea
