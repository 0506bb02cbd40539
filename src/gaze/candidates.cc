#include "src/gaze/candidates.h"

#include <algorithm>

namespace fovea {
namespace {

// The sooner it bounces, the more.
float PullOfBall(const Anticipation& ball) {
  constexpr double kSoonSeconds = 0.75;
  constexpr double kImminentSeconds = 0.25;  // Below this, balls are equals: there is no time to change to another.
  if (ball.gaze.phase != GazePhase::kFollow) return kSoonSeconds / kImminentSeconds;
  if (!ball.bounce) return 0;
  return static_cast<float>(kSoonSeconds / std::max(ball.bounce->seconds - ball.seconds, kImminentSeconds));
}

}  // namespace

std::vector<GazeCandidate> GazeCandidates(const Prediction& prediction, const GazeTracker& tracker,
                                          std::optional<size_t> only_point) {
  std::vector<GazeCandidate> candidates;
  for (size_t i = 0; i < prediction.points.size(); ++i) {
    if (!prediction.points[i].found || only_point.value_or(i) != i) continue;
    candidates.push_back({{GazeReason::kRemembered, static_cast<int64_t>(i)}, prediction.points[i].position});
  }
  for (const TrackedBall& tracked : prediction.balls) {
    const Anticipation& ball = tracked.anticipation;
    if (!ball.known) continue;
    candidates.push_back(
        {{GazeReason::kBall, ball.track}, cv::Point2d(ball.gaze.point.x, ball.gaze.point.y), PullOfBall(ball)});
  }
  if (prediction.densities.front().nothing_salient) return candidates;

  constexpr float kNoticedShare = 0.25F;  // Of the density's peak.
  const float noticed = kNoticedShare * tracker.AttentionOn({{}, cv::Size2f(prediction.display_size)});
  for (const auto& [id, face] : prediction.faces) {
    candidates.push_back({{GazeReason::kFace, id},
                          (face.left_eye + face.right_eye + face.mouth) / 3,
                          tracker.AttentionOn(face.box) / noticed});
  }
  candidates.push_back({{GazeReason::kDensity}, prediction.gaze->point});
  return candidates;
}

}  // namespace fovea
