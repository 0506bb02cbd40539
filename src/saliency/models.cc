#include "fovea/saliency/models.h"

#include <algorithm>
#include <array>

namespace fovea {
namespace {

Map Center(const FrameWindow& window) { return CenterPrior(window.current->size(View::k88)); }

constexpr std::array kModels = {
    SaliencyModel{"center", Center},
};

}  // namespace

std::span<const SaliencyModel> SaliencyModels() { return kModels; }

const SaliencyModel* FindSaliencyModel(std::string_view name) {
  const auto found = std::ranges::find(kModels, name, &SaliencyModel::name);
  return found == kModels.end() ? nullptr : &*found;
}

}  // namespace fovea
