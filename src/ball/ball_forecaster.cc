#include "src/ball/ball_forecaster.h"

#include <limits>

namespace fovea {
namespace {

Vec3 Moved(const Similarity& motion, const Vec3& point) {
  const cv::Point2d moved = motion({point.x, point.y});
  return {moved.x, moved.y};
}

void MoveForecast(const Similarity& motion, Forecast& forecast) {
  forecast.position = Moved(motion, forecast.position);
  forecast.ellipse.radii = forecast.ellipse.radii * motion.zoom();
  forecast.ellipse.angle += std::atan2(motion.linear.y, motion.linear.x);
}

Anticipation InFrame(Anticipation ball, const Similarity& to_frame) {
  const Similarity turn{to_frame.linear, {}};
  ball.position = Moved(to_frame, ball.position);
  ball.velocity = Moved(turn, ball.velocity);
  ball.acceleration = Moved(turn, ball.acceleration);
  ball.radius *= to_frame.zoom();
  MoveForecast(to_frame, ball.ahead);
  for (Forecast& forecast : ball.path) MoveForecast(to_frame, forecast);
  if (ball.bounce) MoveForecast(to_frame, *ball.bounce);
  ball.gaze.point = Moved(to_frame, ball.gaze.point);
  return ball;
}

void Delay(Anticipation& ball, double seconds) {
  ball.seconds += seconds;
  ball.ahead.seconds += seconds;
  for (Forecast& forecast : ball.path) forecast.seconds += seconds;
  if (ball.bounce) ball.bounce->seconds += seconds;
}

}  // namespace

std::vector<TrackedBall> BallForecaster::Update(const FoundBalls& found, double seconds) {
  const double taken = found.seconds.value_or(seconds);
  if (!found.retimed.empty()) Retime(found.retimed);
  if (!found.repeat) latest_ = Observe(found, taken);
  std::vector<TrackedBall> balls = latest_;
  for (TrackedBall& ball : balls) Delay(ball.anticipation, seconds - latest_seconds_);
  return balls;
}

// Restarts each track from its trail, with the corrected times.
void BallForecaster::Retime(const std::map<double, double>& times) {
  for (auto& [track, trail] : trails_) {
    anticipator_.EndTrack(track);
    for (BallSample& sample : trail) {
      sample.seconds = Retimed(sample.seconds, times);
      anticipator_.Observe(sample);
    }
  }
}

std::vector<TrackedBall> BallForecaster::Observe(const FoundBalls& found, double seconds) {
  constexpr double kTrailSeconds = 1;
  constexpr size_t kMaxTrailSamples = 64;
  constexpr double kHidden = std::numeric_limits<double>::quiet_NaN();
  latest_seconds_ = seconds;
  if (found.new_scene) anticipator_.Reset(), trails_.clear();
  for (const int64_t track : found.ended) anticipator_.EndTrack(track), trails_.erase(track);

  const Similarity to_scene = found.to_frame.Inverse();
  std::vector<TrackedBall> balls;
  for (const FoundBall& ball : found.balls) {
    std::deque<BallSample>& trail = trails_[ball.track];
    const auto observe = [&](const BallPosition& position) {
      const BallSample sample{
          ball.track, position.seconds, {position.at.x, position.at.y}, ball.radius * to_scene.zoom(), ball.look};
      if (std::isfinite(position.at.x)) trail.push_back(sample);
      return anticipator_.Observe(sample);
    };
    for (const BallPosition& position : ball.earlier_positions) observe(position);
    const BallPosition now{seconds, ball.seen ? to_scene(ball.centre) : cv::Point2d(kHidden, kHidden)};
    TrackedBall& tracked = balls.emplace_back(TrackedBall{InFrame(observe(now), found.to_frame)});
    while (!trail.empty() && (trail.size() > kMaxTrailSamples || trail.front().seconds < seconds - kTrailSeconds))
      trail.pop_front();
    if (!with_trails_) continue;
    for (const BallSample& sample : trail)
      tracked.trail.emplace_back(found.to_frame({sample.position.x, sample.position.y}));
  }
  return balls;
}

}  // namespace fovea
