#include "src/localize/search/candidates.h"

#include <algorithm>

namespace fovea::localize {
namespace {

float Vote(const Candidate& candidate) {
  constexpr float kSharpness = 8;  // One close match outweighs several loose ones.
  return std::exp(kSharpness * (candidate.similarity - 1));
}

}  // namespace

void Propose(const Landmarks& landmarks, std::span<const KeypointIndex* const> levels,
             std::vector<Candidate>& candidates) {
  constexpr float kTolerance = 4;  // In pixels of the keypoint's level.
  for (const bool bright : {false, true}) {
    const LandmarkList& own = landmarks[bright];
    std::vector<Nearest> nearest(own.poses.size());
    std::vector<std::pair<int, const Pose*>> best(own.poses.size());
    for (const KeypointIndex* level : levels) {
      const KeypointList& keypoints = (*level)[bright];
      FindNearest(own.descriptors, keypoints.descriptors, nearest.data());
      for (size_t i = 0; i < best.size(); ++i) {
        if (nearest[i].product > best[i].first) best[i] = {nearest[i].product, &keypoints.poses[nearest[i].index]};
      }
    }
    for (size_t i = 0; i < best.size(); ++i) {
      const auto [product, keypoint] = best[i];
      if (keypoint == nullptr) continue;
      const cv::Matx22f warp = keypoint->axes * own.poses[i].axes.inv();
      candidates.push_back({.pose = {keypoint->centre - warp * own.poses[i].centre, warp},
                            .scale = own.poses[i].scale(),
                            .tolerance = kTolerance * keypoint->scale(),
                            .similarity = static_cast<float>(product) / (kDescriptorNorm * kDescriptorNorm)});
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
    auto near = std::ranges::lower_bound(candidates, x_of(voter) - voter.tolerance, {}, x_of);
    for (; near != candidates.end() && x_of(*near) <= x_of(voter) + voter.tolerance; ++near) {
      if (voter.AgreesWith(near->pose)) near->votes += vote;
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::votes);
}

}  // namespace fovea::localize
