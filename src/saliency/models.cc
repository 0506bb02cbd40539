#include "src/saliency/models.h"

#include <algorithm>
#include <array>

#include "src/saliency/classic/classic.h"
#include "src/saliency/classic/gbvs_change.h"
#include "src/saliency/face_saliency.h"
#include "src/saliency/learned/learned.h"

namespace fovea {
namespace {

Map Center(const FrameWindow& window) { return CenterPrior(window.current->size(View::k88)); }

std::shared_ptr<const TemporalSaliencyState> Learned(const FrameWindow& window,
                                                     std::shared_ptr<const TemporalSaliencyState> before,
                                                     uint32_t dropped) {
  return LearnedGaze::BuiltIn().Follow(window, std::move(before), dropped);
}

Map LearnedStill(const FrameWindow& window) { return Learned(window, nullptr, 0)->map(); }

constexpr std::array kModels = {
    SaliencyModel{.name = "learned", .follow = Learned},
    SaliencyModel{"learned-still", LearnedStill},
    SaliencyModel{"faces", saliency::FaceSaliency},
    SaliencyModel{"achanta", saliency::Achanta},
    SaliencyModel{"context", saliency::Context},
    SaliencyModel{"wavelet", saliency::Wavelet},
    SaliencyModel{"gbvs", saliency::Gbvs},
    SaliencyModel{"random-surround", saliency::RandomSurround},
    SaliencyModel{"pqft", saliency::Pqft},
    SaliencyModel{"gbvs-flicker", saliency::GbvsFlicker},
    SaliencyModel{"gbvs-motion", saliency::GbvsMotion},
    SaliencyModel{.name = "local-motion", .follow = FollowLocalMotion},
    SaliencyModel{"center", Center},
};

}  // namespace

std::vector<std::string_view> SaliencyModelNames() {
  std::vector<std::string_view> names;
  for (const SaliencyModel& model : kModels) names.push_back(model.name);
  return names;
}

const SaliencyModel* FindSaliencyModel(std::string_view name) {
  const auto found = std::ranges::find(kModels, name, &SaliencyModel::name);
  return found == kModels.end() ? nullptr : &*found;
}

}  // namespace fovea
