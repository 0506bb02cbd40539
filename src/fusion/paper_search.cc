#include "src/fusion/paper_search.h"

#include <fmt/core.h>

namespace fovea {

std::vector<std::pair<std::string, Fusion>> PaperSearchFusions() {
  std::vector<std::pair<std::string, Fusion>> fusions;
  int configuration = 0;
  for (const auto& [high, low] : {std::pair{0.8, 0.5}, std::pair{0.5, 0.2}, std::pair{0.8, 0.2}}) {
    ++configuration;
    for (const Fusion::Member& favoured : ManualFusion().members) {
      Fusion fusion = ManualFusion();
      for (Fusion::Member& member : fusion.members) member.weight = member.model == favoured.model ? high : low;
      fusions.emplace_back(fmt::format("search-{}-{}", configuration, favoured.model), std::move(fusion));
    }
  }
  return fusions;
}

}  // namespace fovea
