#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "fovea/fusion/fusion.h"
#include "fovea/saliency/models.h"

namespace fovea {

struct Density {
  Map map;                       // Sums to 1.
  bool nothing_salient = false;  // Then the map is the centre prior.
};

// Turns frames into the densities of some fusions. A model that several of them use runs once. Thread-safe.
class DensityMaker {
 public:
  // InvalidArgument for a bad fusion, NotFound for an unknown member.
  static absl::StatusOr<DensityMaker> Create(std::vector<Fusion> fusions);

  // One for each fusion. A single model keeps its own grid; mixing and blurring are done on that of View::k88.
  std::vector<Density> Compute(const FrameWindow& window) const;

 private:
  std::vector<Fusion> fusions_;
};

}  // namespace fovea
