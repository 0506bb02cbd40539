#include "fovea/localize/locate.h"

#include <algorithm>

#include "fovea/base/status.h"
#include "src/localize/caches.h"
#include "src/localize/candidates.h"
#include "src/localize/distance.h"
#include "src/localize/verification.h"

namespace fovea {
namespace localize {
namespace {

// Which views of the point are compared with which levels of the scene.
struct Comparison {
  ViewSet views;
  int first_level, last_level;
};

// Coarse to fine, and from the likely to the rare. Most searches end after the first round.
const std::vector<std::vector<Comparison>>& Rounds() {
  constexpr int kSlantFirst = 1;
  static const std::vector<std::vector<Comparison>> rounds = {
      {{kUsualSizes, 2, kSceneLevels}},
      {{kOtherSizes, 2, kSceneLevels}, {kUsualSizes, 0, 2}, {kOtherSizes, 0, 2}},
      {{kSlanted, kSlantFirst, kSceneLevels}}};
  return rounds;
}

Verdict Search(const RememberedPoint& point, const Scene& scene, Verdict best) {
  constexpr int kChecks = 5;
  constexpr float kSure = 0.7F;
  constexpr float kWindowScale = 1.2F;
  std::vector<Candidate> candidates;
  std::vector<Pose> tried;
  for (const std::vector<Comparison>& round : Rounds()) {
    for (const Comparison& comparison : round) {
      const Landmarks& landmarks = point.cache().landmarks[comparison.views].Get(
          [&] { return FindLandmarks(point.appearance(), comparison.views); });
      Propose(landmarks, scene, comparison.first_level, comparison.last_level, candidates);
    }
    Rank(candidates);
    int checks = 0;
    for (const Candidate& candidate : candidates) {
      if (std::ranges::any_of(tried, [&](const Pose& pose) { return candidate.AgreesWith(pose); })) continue;
      const Verdict verdict = Verify(point.appearance(), scene, candidate.pose, kWindowScale * candidate.step);
      if (verdict.support > best.support) best = verdict;
      if (best.support >= kSure) return best;
      tried.push_back(verdict.pose);
      if (++checks == kChecks) break;
    }
    // What has been tried gets another chance only from a candidate of a later round.
    std::erase_if(candidates, [&](const Candidate& candidate) {
      return std::ranges::any_of(tried, [&](const Pose& pose) { return candidate.AgreesWith(pose); });
    });
    tried.clear();
  }
  return best;
}

}  // namespace
}  // namespace localize

namespace {

Match ToMatch(const localize::Verdict& verdict, const Scene& scene, const LocateOptions& options) {
  return {.found = verdict.confidence > 0 && verdict.confidence >= options.min_confidence,
          .confidence = verdict.confidence,
          .position = scene.ToDisplay(verdict.pose.centre),
          .warp = verdict.pose.axes};
}

}  // namespace

absl::Status LocateOptions::Validate() const {
  if (min_confidence >= 0 && min_confidence <= 1) return absl::OkStatus();
  return InvalidArgument("min_confidence is {}; it must be from 0 to 1", min_confidence);
}

Match Locate(const RememberedPoint& point, const Scene& scene, const LocateOptions& options) {
  const bool paper = options.method == LocateMethod::kPaper;
  return ToMatch(paper ? localize::NearestResponse(point.appearance(), scene) : localize::Search(point, scene, {}),
                 scene, options);
}

Match LocateNear(const RememberedPoint& point, const Scene& scene, cv::Point2f expected, const LocateOptions& options) {
  return Follow(point, scene, {.found = true, .confidence = 0.9F, .position = expected}, options);
}

Match Follow(const RememberedPoint& point, const Scene& scene, const Match& previous, const LocateOptions& options) {
  if (!previous.found || options.method == LocateMethod::kPaper) return Locate(point, scene, options);
  constexpr float kAllowedDrop = 0.15F;  // A sharper fall in confidence suggests a slip to something nearby.
  const float enough = std::max(options.min_confidence, previous.confidence - kAllowedDrop);
  const localize::Pose start{scene.ToView(previous.position), previous.warp};
  localize::Verdict best;
  // A wide window reaches farther; a narrow one holds on to a small thing that moves against its background.
  for (const float spacing : {4.F, 2.F, 8.F}) {
    const localize::Verdict verdict = localize::Verify(point.appearance(), scene, start, spacing);
    if (verdict.confidence > 0 && verdict.confidence >= enough) return ToMatch(verdict, scene, options);
    if (verdict.support > best.support) best = verdict;
  }
  return ToMatch(localize::Search(point, scene, best), scene, options);
}

}  // namespace fovea
