#include "src/localize/verification.h"

#include <algorithm>

#include "fovea/frame/gaze_point.h"

namespace fovea::localize {
namespace {

constexpr int kWindows = 4;  // Each twice as wide as the one before.

// The finest detail that both pictures hold, in remembered pixels. In a log-polar sensor's periphery this shifts the
// comparison to the memory's coarser scales.
float FinestSpacing(const Appearance& appearance, const Scene& scene, const Pose& pose) {
  constexpr float kFinest = 1.3F;
  return kFinest * std::max(appearance.acuity, scene.Acuity(pose.centre) / pose.scale());
}

float Ramp(float value, float from, float to) { return std::clamp((value - from) / (to - from), 0.F, 1.F); }

}  // namespace

Verdict Verify(const Appearance& appearance, const Scene& scene, const Pose& start, float spacing) {
  constexpr int kSteps = 5;
  constexpr float kHopeless = 0.35F;
  constexpr float kTrusted = 0.5F;
  constexpr float kDrop = 0.25F;
  const float finest = FinestSpacing(appearance, scene, start);
  const auto align = [&](const Pose& from, int window, int steps) {
    return Align(appearance, scene.pyramid(), from, finest * static_cast<float>(1 << window), steps);
  };
  const int first = std::clamp(cvRound(std::log2(spacing / finest)), 0, kWindows - 1);
  std::array<Alignment, kWindows> windows;
  windows[first] = align(start, first, kSteps);
  if (windows[first].slopes < kHopeless) return {start};

  // Finer windows have the last word on the place, unless blur or noise has left them little to go by.
  Alignment best = windows[first];
  for (int window = first - 1; window >= 0; --window) {
    windows[window] = align(best.pose, window, kSteps);
    const float moved = static_cast<float>(cv::norm(windows[window].pose.centre - best.pose.centre));
    constexpr float kMove = 3.F;
    if (windows[window].slopes > std::max(kTrusted, best.slopes - kDrop) &&
        moved < kMove * finest * static_cast<float>(1 << window) * best.pose.scale()) {
      best = windows[window];
    } else {
      windows[window] = align(best.pose, window, 0);
    }
  }
  constexpr int kOuterSteps = 2;
  for (int window = first + 1; window < kWindows; ++window) {
    windows[window] = align(windows[window - 1].pose, window, kOuterSteps);
    if (windows[window].slopes < kHopeless) break;
    if (window == 1 && windows[window].slopes > best.slopes + kDrop) best = windows[window];
  }
  if (!IsOnPicture(best.pose.centre, scene.view_size())) return {start};

  float agreement = 0, support = 0;
  for (int window = 0; window < kWindows; ++window) {
    support += std::max(windows[window].slopes, kHopeless) / kWindows;
    if (window > 0) agreement = std::max(agreement, (windows[window - 1].slopes + windows[window].slopes) / 2);
  }
  // The surroundings of a hidden point may match perfectly, so the smallest window has a veto.
  constexpr float kVeto0 = 0.3F;
  constexpr float kVeto1 = 0.7F;
  constexpr float kChance = 0.44F;
  constexpr float kPerfect = 1.F;
  const float visible = Ramp(windows[0].shades, kVeto0, kVeto1);
  return {best.pose, Ramp(agreement, kChance, kPerfect) * visible, support * visible};
}

}  // namespace fovea::localize
