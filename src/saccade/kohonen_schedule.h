#pragma once

#include "src/saccade/kohonen_map.h"

namespace fovea {

// Gain and neighbourhood fall from `first` towards `last`: half of the way in `decay_runs`, and then ever more slowly.
struct KohonenSchedule {
  KohonenMap::Plasticity first;
  KohonenMap::Plasticity last;
  double decay_runs;
  double random_share;  // The untaught motor vectors reach this share of the largest step.

  // The fastest found that stalls on no seed.
  static KohonenSchedule TunedFor(int max_corrective);
  KohonenMap::Plasticity At(int run) const;
};

}  // namespace fovea
