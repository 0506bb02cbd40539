#include "fovea/saliency/models.h"

#include <algorithm>
#include <array>

#include "src/saliency/classic.h"

namespace fovea {
namespace {

Map Center(const FrameWindow& window) { return CenterPrior(window.current->size(View::k88)); }

constexpr std::array kModels = {
    SaliencyModel{"achanta", saliency::Achanta},
    SaliencyModel{"context", saliency::Context},
    SaliencyModel{"wavelet", saliency::Wavelet},
    SaliencyModel{"gbvs", saliency::Gbvs},
    SaliencyModel{"random-surround", saliency::RandomSurround},
    SaliencyModel{"pqft", saliency::Pqft},
    SaliencyModel{"center", Center},
};

}  // namespace

std::span<const SaliencyModel> SaliencyModels() { return kModels; }

const SaliencyModel* FindSaliencyModel(std::string_view name) {
  const auto found = std::ranges::find(kModels, name, &SaliencyModel::name);
  return found == kModels.end() ? nullptr : &*found;
}

}  // namespace fovea
