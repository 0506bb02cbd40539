#include "src/localize/search/verification.h"

#include <algorithm>

#include "fovea/frame/gaze_point.h"

namespace fovea::localize {
namespace {

constexpr int kWindows = 4;         // Each twice as wide as the one before.
constexpr float kHopeless = 0.35F;  // A window whose slopes agree less says nothing.

// The finest detail that both pictures hold, in remembered pixels. In a log-polar sensor's periphery this shifts the
// comparison to the memory's coarser scales.
float FinestSpacing(const Appearance& appearance, const Scene& scene, const Pose& pose) {
  constexpr float kFinest = 1.3F;  // The very finest is mostly noise and coding.
  return kFinest * std::max(appearance.acuity, scene.Acuity(pose.centre) / pose.scale());
}

float Ramp(float value, float from, float to) { return std::clamp((value - from) / (to - from), 0.F, 1.F); }

using Windows = std::array<Alignment, kWindows>;

// Two neighbouring windows must agree with the memory: fine ones for a small thing on a new background, coarse ones
// under blur. The surroundings of a hidden point may match perfectly, so the smallest window, and its middle, have a
// veto.
Verdict Judge(const Pose& pose, const Windows& windows) {
  constexpr float kChance = 0.44F;  // What the best place in an unrelated picture usually reaches.
  float agreement = 0, support = 0;
  for (int window = 0; window < kWindows; ++window) {
    support += std::max(windows[window].slopes, kHopeless) / kWindows;
    if (window > 0) agreement = std::max(agreement, (windows[window - 1].slopes + windows[window].slopes) / 2);
  }
  const float visible = std::min(Ramp(windows[0].shades, 0.2F, 0.6F), Ramp(windows[0].core_shades, 0.1F, 0.45F));
  return {pose, Ramp(agreement, kChance, 1) * visible, support * visible};
}

}  // namespace

Verdict Verify(const Appearance& appearance, const Scene& scene, const Pose& start, float spacing) {
  constexpr int kSteps = 5, kOuterSteps = 2;
  const float finest = FinestSpacing(appearance, scene, start);
  const auto spacing_of = [&](int window) { return finest * static_cast<float>(1 << window); };
  const auto align = [&](const Pose& from, int window, int steps) {
    return Align(appearance, scene.pyramid(), from, spacing_of(window), steps, /*with_core=*/window == 0);
  };
  const int first = std::clamp(cvRound(std::log2(spacing / finest)), 0, kWindows - 1);
  Windows windows;
  windows[first] = align(start, first, kSteps);
  if (windows[first].slopes < kHopeless) return {start};

  // A wider window that fits about as well knows better where along an edge the point is.
  constexpr float kAboutAsWell = 0.1F;
  int widest = first;
  for (int window = first + 1; window < kWindows; ++window) {
    windows[window] = align(windows[window - 1].pose, window, kOuterSteps);
    if (windows[window].slopes < kHopeless) break;
    if (windows[window].slopes > windows[first].slopes - kAboutAsWell) widest = window;
  }

  // Finer windows have the last word on the place, unless blur or noise has left them little to go by.
  constexpr float kTrusted = 0.5F, kMuchWorse = 0.25F, kFarthestSamples = 3;
  Alignment best = windows[widest];
  for (int window = widest - 1; window >= 0; --window) {
    const Alignment finer = align(best.pose, window, kSteps);
    const double moved = cv::norm(finer.pose.centre - best.pose.centre) / (spacing_of(window) * best.pose.scale());
    const bool trusted = finer.slopes > std::max(kTrusted, best.slopes - kMuchWorse) && moved < kFarthestSamples;
    if (trusted) best = finer;
    windows[window] = trusted ? finer : align(best.pose, window, /*steps=*/0);
  }
  return IsOnPicture(best.pose.centre, scene.view_size()) ? Judge(best.pose, windows) : Verdict{start};
}

}  // namespace fovea::localize
