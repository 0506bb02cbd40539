#include "src/localize/search/candidates.h"

#include <algorithm>

namespace fovea::localize {
namespace {

float Vote(const Candidate& candidate) {
  constexpr float kSharpness = 8;  // One close likeness outweighs several loose ones.
  return std::exp(kSharpness * (candidate.likeness - 1));
}

}  // namespace

void Propose(const Landmarks& landmarks, std::span<const BlobIndex* const> levels, std::vector<Candidate>& candidates) {
  constexpr float kReach = 4;  // In the blob's pixels.
  for (const bool bright : {false, true}) {
    const LandmarkList& own = landmarks[bright];
    std::vector<Nearest> nearest(own.poses.size());
    std::vector<std::pair<int, const Pose*>> best(own.poses.size());
    for (const BlobIndex* level : levels) {
      const BlobList& blobs = (*level)[bright];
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
                            .reach = kReach * blob->scale(),
                            .likeness = static_cast<float>(product) / (kSignatureNorm * kSignatureNorm)});
    }
  }
}

void Rank(std::vector<Candidate>& candidates) {
  constexpr float kOthers = 0.5F;  // Views overlap, so their votes are not independent.
  for (Candidate& candidate : candidates) candidate.votes = (1 - kOthers) * Vote(candidate);
  const auto x_of = [](const Candidate& candidate) { return candidate.pose.centre.x; };
  std::ranges::stable_sort(candidates, {}, x_of);
  for (const Candidate& voter : candidates) {
    const float vote = kOthers * Vote(voter);
    auto near = std::ranges::lower_bound(candidates, x_of(voter) - voter.reach, {}, x_of);
    for (; near != candidates.end() && x_of(*near) <= x_of(voter) + voter.reach; ++near) {
      if (voter.AgreesWith(near->pose)) near->votes += vote;
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::votes);
}

}  // namespace fovea::localize
