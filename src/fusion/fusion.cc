#include "fovea/fusion/fusion.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <opencv2/core.hpp>

#include "fovea/base/status.h"

namespace fovea {
namespace {

double TotalWeight(const Fusion& fusion) {
  double total = 0;
  for (const Fusion::Member& member : fusion.members) total += member.weight;
  return total;
}

}  // namespace

absl::Status Fusion::Validate() const {
  std::set<std::string_view> seen;
  for (const auto& [model, weight] : members) {
    if (!seen.insert(model).second)
      return InvalidArgument("the fusion names '{:.64}' twice; give it one weight", model);
    if (!(weight >= 0 && weight <= 1e9)) {
      return InvalidArgument("the weight of '{:.64}' is {}; it must be from 0 to 1e9", model, weight);
    }
  }
  if (TotalWeight(*this) == 0) return InvalidArgument("the fusion needs a model with a weight above 0");
  return absl::OkStatus();
}

Fusion ManualFusion() {
  return {
      {{"achanta", 0.5}, {"context", 0.6}, {"gbvs", 0.8}, {"pqft", 0.4}, {"random-surround", 0.7}, {"wavelet", 0.8}}};
}

Map Fuse(const Fusion& fusion, std::span<const Map> maps, cv::Size size) {
  const double total = TotalWeight(fusion);
  Map sum = Map::zeros(size);
  for (size_t i = 0; i < maps.size(); ++i)
    cv::scaleAdd(Resample(maps[i], size), fusion.members[i].weight / total, sum, sum);
  return sum;
}

}  // namespace fovea
