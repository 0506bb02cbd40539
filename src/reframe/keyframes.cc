#include "src/reframe/keyframes.h"

#include <algorithm>

namespace fovea::reframe {

std::vector<Keyframe> FitKeyframes(std::span<const cv::Rect2f> sources, int first_frame) {
  const int count = static_cast<int>(sources.size());
  const auto keyframe = [&](int at) { return Keyframe{first_frame + at, sources[at]}; };
  const auto moves_to = [&](int at) { return at > 0 && at < count && sources[at] != sources[at - 1]; };
  PlannedPane pane;
  for (int at = 0; at < count; ++at) {
    if (moves_to(at) != moves_to(at + 1)) pane.keyframes.push_back(keyframe(at));
  }
  if (pane.keyframes.empty()) return {keyframe(0)};

  // Each round adds the worst frame between any two keyframes, if it is too far off.
  const double tolerance = std::max(0.01 * std::min(sources[0].width, sources[0].height), 1.5);
  for (size_t before = 0; before < pane.keyframes.size();) {
    before = pane.keyframes.size();
    std::vector<Keyframe> more = {pane.keyframes.front()};
    for (size_t key = 1; key < before; ++key) {
      std::optional<int> worst;
      double worst_error = tolerance;
      for (int frame = more.back().frame + 1; frame < pane.keyframes[key].frame; ++frame) {
        const double error = cv::norm(pane.SourceAt(frame).tl() - cv::Point2d(sources[frame - first_frame].tl()));
        if (error > worst_error) std::tie(worst, worst_error) = std::pair(frame, error);
      }
      if (worst) more.push_back(keyframe(*worst - first_frame));
      more.push_back(pane.keyframes[key]);
    }
    pane.keyframes = std::move(more);
  }
  return pane.keyframes;
}

}  // namespace fovea::reframe
