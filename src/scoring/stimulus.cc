#include "fovea/scoring/stimulus.h"

namespace fovea {

Stimulus::Stimulus(std::span<const StimulusPoints> all, size_t own, double sigma_pixels, const Map& baseline_density,
                   int max_cells)
    : grid(all[own].display_size, sigma_pixels, max_cells),
      sigma_share(sigma_pixels / all[own].display_size.width, sigma_pixels / all[own].display_size.height) {
  for (size_t other = 0; other < all.size(); ++other) {
    if (other == own || all[other].points.empty()) continue;
    if (negatives.empty()) negatives = Map::zeros(grid.size());
    for (const cv::Point cell : grid.Cells(all[other].points, all[other].display_size)) ++negatives(cell);
  }
  if (!baseline_density.empty()) baseline.emplace(Resample(baseline_density, grid.size()));
}

}  // namespace fovea
