#include "fovea/localize/locate.h"

#include <algorithm>

#include "fovea/base/status.h"
#include "src/localize/search/search.h"

namespace fovea {
namespace {

Match ToMatch(const localize::ScoredPose& scored, const Scene& scene, const LocateOptions& options) {
  return {.found = scored.confidence > 0 && scored.confidence >= options.min_confidence,
          .confidence = scored.confidence,
          .position = scene.ToDisplay(scored.pose.centre),
          .warp = scored.pose.axes};
}

}  // namespace

absl::Status LocateOptions::Validate() const {
  if (min_confidence >= 0 && min_confidence <= 1) return absl::OkStatus();
  return InvalidArgument("min_confidence is {}; it must be from 0 to 1", min_confidence);
}

Match Locate(const RememberedPoint& point, const Scene& scene, const LocateOptions& options) {
  if (options.method == LocateMethod::kPaper) {
    return ToMatch(localize::NearestResponse(point.appearance(), scene), scene, options);
  }
  return ToMatch(localize::SearchScene(point, scene, {}, options.thorough), scene, options);
}

Match LocateNear(const RememberedPoint& point, const Scene& scene, cv::Point2f expected, const LocateOptions& options) {
  constexpr float kUsualConfidence = 0.8F;
  return Follow(point, scene, {.found = true, .confidence = kUsualConfidence, .position = expected}, options);
}

Match Follow(const RememberedPoint& point, const Scene& scene, const Match& previous, const LocateOptions& options) {
  if (!previous.found || options.method == LocateMethod::kPaper) return Locate(point, scene, options);
  // A lenient threshold must not end the search at the first poor match.
  const float enough = std::max(options.min_confidence, LocateOptions().min_confidence);
  constexpr float kAllowedDrop = 0.2F;  // A sharper fall in confidence suggests a slip to something nearby.
  const localize::Pose start{scene.ToView(previous.position), previous.warp};
  localize::ScoredPose best;
  // A wide window reaches farther; a narrow one holds on to a small thing that moves against its background.
  for (const float spacing : {5.F, 1.F}) {
    const localize::ScoredPose scored = localize::Verify(point.appearance(), scene, start, spacing);
    if (scored.confidence >= std::max(enough, previous.confidence - kAllowedDrop))
      return ToMatch(scored, scene, options);
    if (scored.support > best.support) best = scored;
  }
  best = localize::SearchAround(point, scene, start.centre, best);
  if (best.confidence < enough) best = localize::SearchScene(point, scene, best, options.thorough);
  return ToMatch(best, scene, options);
}

}  // namespace fovea
