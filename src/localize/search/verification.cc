#include <algorithm>

#include "fovea/frame/gaze_point.h"
#include "src/localize/search/search.h"

namespace fovea::localize {
namespace {

constexpr int kWindows = 4;               // Each twice as wide as the one before.
constexpr float kMinCorrelation = 0.35F;  // A window with a lower gradient correlation is no evidence.

// The finest detail that both pictures hold, in remembered pixels. In a log-polar sensor's periphery this shifts the
// comparison to the memory's coarser scales.
float FinestSpacing(const Appearance& appearance, const Scene& scene, const Pose& pose) {
  constexpr float kFinest = 1.3F;  // The very finest is mostly noise and compression artefacts.
  return kFinest * std::max(appearance.acuity, scene.Acuity(pose.centre) / pose.scale());
}

float Ramp(float value, float from, float to) { return std::clamp((value - from) / (to - from), 0.F, 1.F); }

using Windows = std::array<Alignment, kWindows>;

// Two neighbouring windows must match: fine ones for a small object on a new background, coarse ones under blur. The
// surroundings of a hidden point may match perfectly, so the smallest window and its core must match too.
ScoredPose ScoreWindows(const Pose& pose, const Windows& windows) {
  constexpr float kChance = 0.44F;  // What the best position in an unrelated picture usually reaches.
  float agreement = 0, support = 0;
  for (int window = 0; window < kWindows; ++window) {
    support += std::max(windows[window].gradient_score, kMinCorrelation) / kWindows;
    if (window > 0)
      agreement = std::max(agreement, (windows[window - 1].gradient_score + windows[window].gradient_score) / 2);
  }
  const float visible =
      std::min(Ramp(windows[0].intensity_score, 0.2F, 0.6F), Ramp(windows[0].core_score, 0.1F, 0.45F));
  return {pose, Ramp(agreement, kChance, 1) * visible, support * visible};
}

}  // namespace

ScoredPose Verify(const Appearance& appearance, const Scene& scene, const Pose& start, float spacing) {
  constexpr int kSteps = 5, kOuterSteps = 2;
  const float finest = FinestSpacing(appearance, scene, start);
  const auto spacing_of = [&](int window) { return finest * static_cast<float>(1 << window); };
  const auto align = [&](const Pose& from, int window, int steps) {
    return Align(appearance, scene.pyramid(), from, spacing_of(window), steps, /*with_core=*/window == 0);
  };
  const int first = std::clamp(cvRound(std::log2(spacing / finest)), 0, kWindows - 1);
  Windows windows;
  windows[first] = align(start, first, kSteps);
  if (windows[first].gradient_score < kMinCorrelation) return {start};

  // A wider window that fits about as well locates the point better along an edge.
  constexpr float kAboutAsWell = 0.1F;
  int widest = first;
  for (int window = first + 1; window < kWindows; ++window) {
    windows[window] = align(windows[window - 1].pose, window, kOuterSteps);
    if (windows[window].gradient_score < kMinCorrelation) break;
    if (windows[window].gradient_score > windows[first].gradient_score - kAboutAsWell) widest = window;
  }

  // Finer windows decide the position, unless blur or noise has made them unreliable.
  constexpr float kTrusted = 0.5F, kMuchWorse = 0.25F, kFarthestSamples = 3;
  Alignment best = windows[widest];
  for (int window = widest - 1; window >= 0; --window) {
    const Alignment finer = align(best.pose, window, kSteps);
    const double moved = cv::norm(finer.pose.centre - best.pose.centre) / (spacing_of(window) * best.pose.scale());
    const bool trusted =
        finer.gradient_score > std::max(kTrusted, best.gradient_score - kMuchWorse) && moved < kFarthestSamples;
    if (trusted) best = finer;
    windows[window] = trusted ? finer : align(best.pose, window, /*steps=*/0);
  }
  return IsOnPicture(best.pose.centre, scene.view_size()) ? ScoreWindows(best.pose, windows) : ScoredPose{start};
}

}  // namespace fovea::localize
