#pragma once

#include <memory>
#include <vector>

#include <absl/status/statusor.h>

#include "fovea/fusion/fusion.h"

namespace fovea {

class Analysis;

// The fusions of saliency models whose densities a Pipeline computes. A model that several of them use runs once.
class DensityMaker {
 public:
  // InvalidArgument for a bad fusion, NotFound for an unknown member.
  static absl::StatusOr<DensityMaker> Create(std::vector<Fusion> fusions);

  // The analysis that fills Prediction::densities, for one stream.
  std::unique_ptr<Analysis> NewAnalysis() const;

 private:
  std::vector<Fusion> fusions_;
};

}  // namespace fovea
