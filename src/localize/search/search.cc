#include "src/localize/search/search.h"

#include <algorithm>

#include "src/localize/caches.h"
#include "src/localize/search/candidates.h"

namespace fovea::localize {
namespace {

// The levels below it hold three quarters of a scene's blobs.
constexpr int kFirstCoarseLevel = 2;

// One point's search, which goes on in rounds until a place is beyond doubt.
class Search {
 public:
  Search(const RememberedPoint& point, const Scene& scene, const Verdict& best)
      : point_(point), scene_(scene), best_(best) {}

  const Verdict& best() const { return best_; }

  void Compare(ViewSet views, std::span<const BlobIndex* const> levels) {
    Propose(point_.cache().landmarks[views].Get([&] { return FindLandmarks(point_.appearance(), views); }), levels,
            candidates_);
  }

  // With the whole scene's levels from `first` to before `last`.
  void Compare(ViewSet views, int first, int last) {
    std::vector<const BlobIndex*> levels;
    for (int level = first; level < last; ++level) {
      levels.push_back(&scene_.cache().levels[level].Get([&] { return IndexBlobs(scene_.pyramid(), level); }));
    }
    Compare(views, levels);
  }

  // Checks the most promising candidates, and returns whether the search is over.
  bool Settles() {
    constexpr int kChecks = 4;
    constexpr float kSureSupport = 0.65F;
    constexpr float kWindowScale = 1.2F;  // Makes the first window cover the landmark.
    Rank(candidates_);
    for (int check = 0; check < kChecks && !candidates_.empty(); ++check) {
      const Candidate first = candidates_.front();
      const Verdict verdict = Verify(point_.appearance(), scene_, first.pose, kWindowScale * first.step);
      if (verdict.support > best_.support) best_ = verdict;
      if (best_.support >= kSureSupport) return true;
      candidates_.erase(candidates_.begin());
      std::erase_if(candidates_, [&](const Candidate& other) { return other.AgreesWith(verdict.pose); });
    }
    return false;
  }

 private:
  const RememberedPoint& point_;
  const Scene& scene_;
  Verdict best_;
  std::vector<Candidate> candidates_;
};

}  // namespace

// Coarse to fine, and from the likely to the rare. Most searches end after the first round.
Verdict SearchScene(const RememberedPoint& point, const Scene& scene, Verdict best, bool thorough) {
  Search search(point, scene, best);
  search.Compare(kUsualSizes, kFirstCoarseLevel, kSceneLevels);
  if (search.Settles() || !thorough) return search.best();
  search.Compare(kOtherSizes, kFirstCoarseLevel, kSceneLevels);
  search.Compare(kUsualSizes, 0, kFirstCoarseLevel);
  search.Compare(kOtherSizes, 0, kFirstCoarseLevel);
  if (search.Settles()) return search.best();
  search.Compare(kSlanted, 1, kSceneLevels);
  search.Settles();
  return search.best();
}

Verdict SearchAround(const RememberedPoint& point, const Scene& scene, cv::Point2f centre, Verdict best) {
  constexpr int kRadius = 40, kLevels = 4;
  const Pyramid around = Surroundings(scene.pyramid(), centre, kRadius);
  std::array<BlobIndex, kLevels> indices;
  std::array<const BlobIndex*, kLevels> levels;
  for (int i = 0; i < kLevels; ++i) levels[i] = &(indices[i] = IndexBlobs(around, kFirstCoarseLevel + i));
  Search search(point, scene, best);
  search.Compare(kUsualSizes, levels);
  search.Settles();
  return search.best();
}

}  // namespace fovea::localize
