#include "src/localize/search/search.h"

#include <algorithm>

#include "src/localize/caches.h"
#include "src/localize/search/candidates.h"

namespace fovea::localize {
namespace {

// The levels below it hold three quarters of a scene's keypoints.
constexpr int kFirstCoarseLevel = 2;

// One point's search, which goes on in rounds until a match is certain.
class Search {
 public:
  Search(const RememberedPoint& point, const Scene& scene, const ScoredPose& best)
      : point_(point), scene_(scene), best_(best) {}

  const ScoredPose& best() const { return best_; }

  void Compare(ViewSet views, std::span<const KeypointIndex* const> levels) {
    Propose(point_.cache().landmarks[views].Get([&] { return FindLandmarks(point_.appearance(), views); }), levels,
            candidates_);
  }

  // With the whole scene's levels from `first` to before `last`.
  void Compare(ViewSet views, int first, int last) {
    std::vector<const KeypointIndex*> levels;
    for (int level = first; level < last; ++level) {
      levels.push_back(&scene_.cache().levels[level].Get([&] { return IndexKeypoints(scene_.pyramid(), level); }));
    }
    Compare(views, levels);
  }

  // Verifies the most promising candidates, and returns whether the search is over.
  bool VerifyBest() {
    constexpr int kChecks = 4;
    constexpr float kSureSupport = 0.65F;
    constexpr float kWindowScale = 1.2F;  // Makes the first window cover the landmark.
    Rank(candidates_);
    for (int check = 0; check < kChecks && !candidates_.empty(); ++check) {
      const Candidate first = candidates_.front();
      const ScoredPose scored = Verify(point_.appearance(), scene_, first.pose, kWindowScale * first.scale);
      if (scored.support > best_.support) best_ = scored;
      if (best_.support >= kSureSupport) return true;
      candidates_.erase(candidates_.begin());
      std::erase_if(candidates_, [&](const Candidate& other) { return other.AgreesWith(scored.pose); });
    }
    return false;
  }

 private:
  const RememberedPoint& point_;
  const Scene& scene_;
  ScoredPose best_;
  std::vector<Candidate> candidates_;
};

}  // namespace

// Coarse to fine, and from the likely to the rare. Most searches end after the first round.
ScoredPose SearchScene(const RememberedPoint& point, const Scene& scene, ScoredPose best, bool thorough) {
  Search search(point, scene, best);
  search.Compare(kCommonSizes, kFirstCoarseLevel, kSceneLevels);
  if (search.VerifyBest() || !thorough) return search.best();
  search.Compare(kOtherSizes, kFirstCoarseLevel, kSceneLevels);
  search.Compare(kCommonSizes, 0, kFirstCoarseLevel);
  search.Compare(kOtherSizes, 0, kFirstCoarseLevel);
  if (search.VerifyBest()) return search.best();
  search.Compare(kSlanted, 1, kSceneLevels);
  search.VerifyBest();
  return search.best();
}

ScoredPose SearchAround(const RememberedPoint& point, const Scene& scene, cv::Point2f centre, ScoredPose best) {
  constexpr int kRadius = 40, kLevels = 4;
  const Pyramid around = Surroundings(scene.pyramid(), centre, kRadius);
  std::array<KeypointIndex, kLevels> indices;
  std::array<const KeypointIndex*, kLevels> levels;
  for (int i = 0; i < kLevels; ++i) levels[i] = &(indices[i] = IndexKeypoints(around, kFirstCoarseLevel + i));
  Search search(point, scene, best);
  search.Compare(kCommonSizes, levels);
  search.VerifyBest();
  return search.best();
}

}  // namespace fovea::localize
