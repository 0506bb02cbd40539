#include "fovea/fusion/fusion.h"

#include <cmath>
#include <set>

#include <fmt/format.h>
#include <opencv2/core.hpp>

#include "fovea/base/status.h"
#include "src/fusion/operations.h"

namespace fovea {
namespace {

double TotalWeight(const Fusion& fusion) {
  double total = 0;
  for (const Fusion::Member& member : fusion.members) total += std::abs(member.weight);
  return total;
}

absl::Status CheckRange(std::string_view field, double value, double low, double high) {
  if (value >= low && value <= high) return absl::OkStatus();
  return InvalidArgument("{} is {}; it must be from {:g} to {:g}", field, value, low, high);
}

absl::Status CheckCenter(const Fusion::Center& center) {
  constexpr double kShift = Fusion::kMaxCenterShift;
  FOVEA_RETURN_IF_ERROR(CheckRange("center.shift_x", center.shift.x, -kShift, kShift));
  FOVEA_RETURN_IF_ERROR(CheckRange("center.shift_y", center.shift.y, -kShift, kShift));
  FOVEA_RETURN_IF_ERROR(CheckRange("center.sigma_x", center.sigma.x, Fusion::kMinCenterSigma, Fusion::kMaxCenterSigma));
  return CheckRange("center.sigma_y", center.sigma.y, Fusion::kMinCenterSigma, Fusion::kMaxCenterSigma);
}

// Of the maps or, for a geometric mean, of their logarithms.
Map WeightedMean(const Fusion& fusion, std::span<const Map> maps, cv::Size size) {
  const double total = TotalWeight(fusion);
  Map mean = Map::zeros(size);
  for (size_t i = 0; i < maps.size(); ++i) {
    const Map term =
        fusion.geometric_offset ? fusion::LogOf(maps[i], *fusion.geometric_offset, size) : Resample(maps[i], size);
    cv::scaleAdd(term, fusion.members[i].weight / total, mean, mean);
  }
  return mean;
}

// Scales the peak to 1 first, so that no exponent overflows it or wipes it out.
void RaiseToPower(double exponent, Map& map) {
  const double peak = cv::norm(map, cv::NORM_INF);
  if (peak == 0) return;
  for (float& value : map) value = static_cast<float>(std::pow(std::abs(value) / peak, exponent));
}

}  // namespace

absl::Status Fusion::Validate() const {
  constexpr double kMaxWeight = 1e9;
  std::set<std::string_view> seen;
  for (const auto& [model, weight] : members) {
    if (!seen.insert(model).second)
      return InvalidArgument("the fusion names '{:.64}' twice; give it one weight", model);
    FOVEA_RETURN_IF_ERROR(CheckRange(fmt::format("the weight of '{:.64}'", model), weight,
                                     geometric_offset ? -kMaxWeight : 0, kMaxWeight));
  }
  if (TotalWeight(*this) == 0) return InvalidArgument("the fusion needs a model with a weight above 0");
  if (geometric_offset) FOVEA_RETURN_IF_ERROR(CheckRange("geometric.offset", *geometric_offset, 1e-6, 100));
  FOVEA_RETURN_IF_ERROR(CheckRange("blur", blur, 0, kMaxBlur));
  FOVEA_RETURN_IF_ERROR(CheckRange("sharpening", sharpening, 0, kMaxSharpening));
  if (center) FOVEA_RETURN_IF_ERROR(CheckCenter(*center));
  return CheckRange("floor", floor, 0, 1);
}

Fusion ManualFusion() {
  return {
      {{"achanta", 0.5}, {"context", 0.6}, {"gbvs", 0.8}, {"pqft", 0.4}, {"random-surround", 0.7}, {"wavelet", 0.8}}};
}

Map Fuse(const Fusion& fusion, std::span<const Map> maps, cv::Size size) {
  Map map = WeightedMean(fusion, maps, size);
  if (fusion.blur > 0) {
    const Map taps = fusion::BlurTaps(fusion.blur, size);
    fusion::Filter(map.clone(), taps, taps, map);
  }
  if (fusion.geometric_offset) {
    fusion::Exponentiate(fusion.sharpening, map);
  } else if (fusion.sharpening != 1) {
    RaiseToPower(fusion.sharpening, map);
  }
  if (fusion.center) cv::multiply(map, fusion::CenterWeights(*fusion.center, size), map);
  return fusion.floor > 0 ? fusion::MixWithUniform(ToDensity(map), fusion.floor) : map;
}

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
