#include "src/localize/candidates.h"

#include <algorithm>

#include "src/localize/caches.h"

namespace fovea::localize {
namespace {

float Vote(const Candidate& candidate) {
  constexpr float kSharpness = 8.F;
  return std::exp(kSharpness * (candidate.likeness - 1));
}

}  // namespace

bool Candidate::AgreesWith(const Pose& other) const {
  constexpr float kReach = 4.F;  // In the landmark's pixels.
  constexpr float kWarpShare = 0.25F;
  const float squared_scale = pose.axes.dot(pose.axes) / 2;
  const cv::Point2f offset = other.centre - pose.centre;
  if (offset.dot(offset) > kReach * kReach * step * step * squared_scale) return false;
  const cv::Matx22f difference = other.axes - pose.axes;
  return difference.dot(difference) / 2 < kWarpShare * squared_scale;
}

void Propose(const Landmarks& landmarks, const Scene& scene, int first, int last, std::vector<Candidate>& candidates) {
  for (const bool bright : {false, true}) {
    const LandmarkList& own = landmarks[bright];
    std::vector<Nearest> nearest(own.poses.size());
    std::vector<std::pair<int, const Pose*>> best(own.poses.size());
    for (int level = first; level < last; ++level) {
      const BlobList& blobs =
          scene.cache().levels[level].Get([&] { return IndexBlobs(scene.pyramid(), level); })[bright];
      FindNearest(own.signatures, blobs.signatures, nearest.data());
      for (size_t i = 0; i < best.size(); ++i) {
        if (nearest[i].product > best[i].first) best[i] = {nearest[i].product, &blobs.poses[nearest[i].index]};
      }
    }
    for (size_t i = 0; i < best.size(); ++i) {
      const auto [product, blob] = best[i];
      if (blob == nullptr) continue;
      const cv::Matx22f warp = blob->axes * own.poses[i].axes.inv();
      candidates.push_back({.pose = {blob->centre - warp * own.poses[i].centre, warp},
                            .step = own.poses[i].scale(),
                            .likeness = static_cast<float>(product) / (kSignatureNorm * kSignatureNorm)});
    }
  }
}

void Rank(std::vector<Candidate>& candidates) {
  constexpr float kOthers = 0.5F;  // Views overlap, so their votes are not independent.
  for (Candidate& candidate : candidates) candidate.votes = (1 - kOthers) * Vote(candidate);
  for (const Candidate& voter : candidates) {
    const float vote = kOthers * Vote(voter);
    for (Candidate& candidate : candidates) {
      if (voter.AgreesWith(candidate.pose)) candidate.votes += vote;
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::votes);
}

}  // namespace fovea::localize
