#include "fovea/gaze/density_maker.h"

#include <algorithm>

#include <fmt/ranges.h>
#include <opencv2/core.hpp>

#include "fovea/base/status.h"
#include "src/gaze/analysis.h"
#include "src/saliency/model_maps.h"

namespace fovea {
namespace {

class DensityAnalysis final : public Analysis {
 public:
  explicit DensityAnalysis(const std::vector<Fusion>& fusions) {
    for (const Fusion& fusion : fusions) {
      Mixture& mixture = mixtures_.emplace_back(Mixture{fusion});
      for (const Fusion::Member& member : fusion.members)
        mixture.members.push_back(models_.Add(*FindSaliencyModel(member.model)));
    }
  }

  AnalysisNeeds needs() const override { return {.state_bytes = models_.StateBytes()}; }

  std::any Plan(const FrameWork& work) override {
    // The models would take an abrupt turn for motion all over the picture, so they start again from what they see.
    models_.Advance(work.turn.abrupt ? FrameWindow{work.window.current} : work.window, work.dropped);
    return models_;
  }

  void ForgetFrames() override { models_.ForgetFrames(); }

  void Gather(const std::any& own) const override { std::any_cast<const ModelMaps&>(own).Gather(); }

  // A single model keeps its own grid; mixing and blurring are done on that of View::k88.
  void Measure(FrameWork& work, std::any& own) const override {
    // The models stretch their output to a fixed range, so they would make peaks out of a blank frame's noise.
    const bool blank = work.frame().IsBlank();
    const std::vector<Map> computed = std::any_cast<const ModelMaps&>(own).Compute();
    for (const auto& [fusion, members] : mixtures_) {
      std::vector<Map> maps;
      for (const size_t member : members) maps.push_back(computed[member]);
      const bool own_grid = maps.size() == 1 && fusion.blur == 0;  // A blur needs square cells.
      const Map fused = Fuse(fusion, maps, own_grid ? maps[0].size() : work.frame().size(View::k88));
      const bool nothing_salient =
          blank || std::ranges::all_of(maps, [](const Map& map) { return cv::countNonZero(map) == 0; });
      work.prediction.densities.push_back(
          {ToDensity(nothing_salient ? CenterPrior(fused.size()) : fused), nothing_salient});
    }
  }

 private:
  struct Mixture {
    Fusion fusion;
    std::vector<size_t> members;  // Their indices among the maps.
  };

  std::vector<Mixture> mixtures_;
  ModelMaps models_;
};

// As "name@version", so that two names for one model are seen to be the same.
absl::StatusOr<std::string> PinnedMember(const std::string& name) {
  if (const SaliencyModel* const model = FindSaliencyModel(name)) return model->Id();
  if (const SaliencyModel* const newest = FindSaliencyModel(name.substr(0, name.find('@')))) {
    return NotFound("there is no {:.64}; give the number of a version, up to {}", name, newest->Id());
  }
  return NotFound("'{:.64}' cannot be a member of a fusion; choose from {}", name,
                  fmt::join(SaliencyModelNames(), ", "));
}

}  // namespace

absl::StatusOr<DensityMaker> DensityMaker::Create(std::vector<Fusion> fusions) {
  for (Fusion& fusion : fusions) {
    for (Fusion::Member& member : fusion.members) {
      FOVEA_ASSIGN_OR_RETURN(member.model, PinnedMember(member.model));
    }
    FOVEA_RETURN_IF_ERROR(fusion.Validate());
    std::erase_if(fusion.members, [](const Fusion::Member& member) { return member.weight == 0; });
  }
  DensityMaker maker;
  maker.fusions_ = std::move(fusions);
  return maker;
}

std::unique_ptr<Analysis> DensityMaker::NewAnalysis() const { return std::make_unique<DensityAnalysis>(fusions_); }

}  // namespace fovea
