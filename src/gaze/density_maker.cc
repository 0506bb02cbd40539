#include "fovea/gaze/density_maker.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <opencv2/core.hpp>

#include "fovea/base/status.h"

namespace fovea {

absl::StatusOr<DensityMaker> DensityMaker::Create(std::vector<Fusion> fusions) {
  for (Fusion& fusion : fusions) {
    for (const Fusion::Member& member : fusion.members) {
      if (FindSaliencyModel(member.model) != nullptr) continue;
      return NotFound("'{:.64}' cannot be a member of a fusion; choose from {}", member.model,
                      fmt::join(SaliencyModelNames(), ", "));
    }
    FOVEA_RETURN_IF_ERROR(fusion.Validate());
    std::erase_if(fusion.members, [](const Fusion::Member& member) { return member.weight == 0; });
  }
  DensityMaker maker;
  maker.fusions_ = std::move(fusions);
  return maker;
}

std::vector<Density> DensityMaker::Compute(const FrameWindow& window) const {
  // The models stretch their output to a fixed range, so they would make peaks out of a blank frame's noise.
  const bool blank = window.current->IsBlank();
  std::map<std::string_view, Map> computed;
  std::vector<Density> densities;
  for (const Fusion& fusion : fusions_) {
    std::vector<Map> maps;
    for (const Fusion::Member& member : fusion.members) {
      Map& map = computed[member.model];
      if (map.empty()) map = FindSaliencyModel(member.model)->compute(window);
      maps.push_back(map);
    }
    const bool own_grid = maps.size() == 1 && fusion.blur == 0;  // A blur needs square cells.
    const Map fused = Fuse(fusion, maps, own_grid ? maps[0].size() : window.current->size(View::k88));
    const bool nothing_salient =
        blank || std::ranges::all_of(maps, [](const Map& map) { return cv::countNonZero(map) == 0; });
    densities.push_back({ToDensity(nothing_salient ? CenterPrior(fused.size()) : fused), nothing_salient});
  }
  return densities;
}

}  // namespace fovea
