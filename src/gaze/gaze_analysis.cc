#include "src/gaze/gaze_analysis.h"

#include <algorithm>
#include <cmath>

namespace fovea {
namespace {

// Before a scene's first bounce no surface is known. A ball in free flight then comes down by the picture's lower edge.
double SecondsToBounce(const Anticipation& ball, cv::Size picture) {
  constexpr double kMinGravity = 0.5;  // Picture heights a second squared.
  if (ball.bounce) return ball.bounce->seconds - ball.seconds;
  const double gravity = ball.acceleration.y, speed = ball.velocity.y;
  if (gravity < kMinGravity * picture.height || std::abs(ball.acceleration.x) > gravity / 2) return INFINITY;
  return (std::sqrt(speed * speed + 2 * gravity * std::max(0.0, picture.height - ball.position.y)) - speed) / gravity;
}

// The sooner a ball bounces, the higher.
float PriorityOfBall(const Anticipation& ball, cv::Size picture) {
  constexpr double kSoonSeconds = 0.75;
  constexpr double kImminentSeconds = 0.25;  // Below this, balls are equals: there is no time to change to another.
  if (ball.gaze.phase != GazePhase::kFollow) return kSoonSeconds / kImminentSeconds;
  return static_cast<float>(kSoonSeconds / std::max(SecondsToBounce(ball, picture), kImminentSeconds));
}

GazeCandidate CandidateOf(const Anticipation& ball, cv::Size picture) {
  const auto flat = [](const Vec3& vector) { return cv::Point2d(vector.x, vector.y); };
  GazeCandidate candidate{{GazeReason::kBall, ball.track}, flat(ball.gaze.point), PriorityOfBall(ball, picture)};
  if (ball.gaze.phase == GazePhase::kFollow || ball.gaze.phase == GazePhase::kPickUp) {
    candidate.course = {flat(ball.velocity), flat(ball.acceleration), SecondsToBounce(ball, picture)};
    // An unknown surface may send a falling ball back up at any moment, and one that does not fly may turn anywhere.
    if (!ball.bounce && ball.velocity.y > 0) candidate.course.velocity.y = candidate.course.acceleration.y = 0;
    if (std::isinf(candidate.course.seconds)) candidate.course = {};
  }
  return candidate;
}

// What the analyses of one frame offer to look at. `tracker` has just seen that frame.
std::vector<GazeCandidate> GazeCandidates(const Prediction& prediction, const GazeTracker& tracker,
                                          std::optional<size_t> only_point) {
  std::vector<GazeCandidate> candidates;
  for (size_t i = 0; i < prediction.points.size(); ++i) {
    if (!prediction.points[i].found || only_point.value_or(i) != i) continue;
    candidates.push_back({{GazeReason::kRemembered, static_cast<int64_t>(i)}, prediction.points[i].position});
  }
  for (const TrackedBall& tracked : prediction.balls) {
    if (tracked.anticipation.known) candidates.push_back(CandidateOf(tracked.anticipation, prediction.display_size));
  }
  if (prediction.densities.front().nothing_salient) return candidates;

  constexpr float kNoticedShare = 0.25F;  // Of the density's peak.
  const float noticed = kNoticedShare * tracker.AttentionOn({{}, cv::Size2f(prediction.display_size)});
  float widest = 0;
  for (const TrackedFace& tracked : prediction.faces) widest = std::max(widest, tracked.face.box.width);
  for (const auto& [id, face, talking] : prediction.faces) {
    const cv::Point2f nose = (face.left_eye + face.right_eye + face.mouth) / 3;
    const float nearness = std::max(face.box.width / widest, 1.F / 3);  // Bystanders stand further off.
    candidates.push_back({{GazeReason::kFace, id}, nose, nearness * tracker.AttentionOn(face.box) / noticed});
  }
  candidates.push_back({{GazeReason::kDensity}, prediction.gaze->point});
  return candidates;
}

}  // namespace

void GazeAnalysis::Update(FrameWork& work, std::any& /*own*/) {
  Prediction& prediction = work.prediction;
  if (prediction.densities.empty()) return;
  if (prediction.reset != Reset::kNone) {
    tracker_.emplace(prediction.display_size);
    decider_.StartShot(prediction.display_size);
  } else if (const cv::Point2f shift = work.TurnShift(); shift != cv::Point2f()) {
    tracker_->Shift(shift);
    decider_.Shift(shift);
  }
  const Density& density = prediction.densities.front();
  Map seen = Resample(density.map, work.frame().size(View::k88));
  if (driver_ && work.head) seen = driver_->FavourMiddleOfRanges(seen, work.head->position);
  prediction.gaze = density.nothing_salient ? tracker_->Hold() : tracker_->Look(seen, work.seconds);
  prediction.fixations = tracker_->Fixations(fixations_);
  prediction.decision = decider_.Decide(GazeCandidates(prediction, *tracker_, only_point_), Seconds(prediction.time));
  if (driver_) prediction.saccade = driver_->Steer(*prediction.decision, work.frame(), work.head);
}

}  // namespace fovea
