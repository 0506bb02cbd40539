#include "fovea/saccade/kohonen_schedule.h"

#include <cmath>

namespace fovea {

KohonenSchedule KohonenSchedule::TunedFor(int max_corrective) {
  if (max_corrective < 3) return {.first = {0.98, 3.9}, .last = {0.28, 0.34}, .decay_runs = 790, .random_share = 0.18};
  if (max_corrective < 8) return {.first = {0.81, 1.8}, .last = {0.64, 0.41}, .decay_runs = 680, .random_share = 0.27};
  return {.first = {0.8, 3.1}, .last = {0.27, 0.51}, .decay_runs = 570, .random_share = 0.12};
}

KohonenMap::Plasticity KohonenSchedule::At(int run) const {
  const double left = decay_runs / (decay_runs + run);
  return {std::lerp(last.gain, first.gain, left), std::lerp(last.width, first.width, left)};
}

}  // namespace fovea
