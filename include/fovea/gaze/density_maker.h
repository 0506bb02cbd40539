#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "fovea/fusion/fusion.h"
#include "src/saliency/model_maps.h"

namespace fovea {

struct Density {
  Map map;                       // Sums to 1.
  bool nothing_salient = false;  // Then the map is the centre prior.
};

// Turns frames into the densities of some fusions. A model that several of them use runs once.
class DensityMaker {
 public:
  // InvalidArgument for a bad fusion, NotFound for an unknown member.
  static absl::StatusOr<DensityMaker> Create(std::vector<Fusion> fusions);

  // Takes one stream's frames in order.
  ModelMaps Plan(const FrameWindow& window, uint32_t dropped);

  void ForgetFrames() { models_.ForgetFrames(); }
  int64_t StateBytes() const { return models_.StateBytes(); }

  // Thread-safe, also beside Plan(). One for each fusion. A single model keeps its own grid; mixing and blurring are
  // done on that of View::k88.
  std::vector<Density> Compute(const ModelMaps& planned) const;

 private:
  struct Mixture {
    Fusion fusion;
    std::vector<size_t> members;  // Their places among the maps.
  };

  std::vector<Mixture> mixtures_;
  ModelMaps models_;
};

}  // namespace fovea
