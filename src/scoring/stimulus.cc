#include "src/scoring/stimulus.h"

namespace fovea {

Stimulus::Stimulus(const GazePool& all, size_t own, double sigma_pixels, const Map& baseline_density, int max_cells)
    : grid(all.display_size(own), sigma_pixels, max_cells),
      sigma_share(sigma_pixels / all.display_size(own).width, sigma_pixels / all.display_size(own).height),
      negatives(all.CountOthers(own, grid.size())) {
  if (!baseline_density.empty()) baseline.emplace(Resample(baseline_density, grid.size()));
}

}  // namespace fovea
