#include <gtest/gtest.h>

#include "src/ball/ball_forecaster.h"
#include "tests/support/ball_tally.h"

namespace fovea {
namespace {

TEST(BallForecaster, ForecastsInStabilisedCoordinatesAndAnswersInTheFrame) {
  constexpr double kHorizon = 0.2;
  const CameraSway sway;
  const BallFootage footage(
      {.throws = {{.paint = kYellowPlain, .from = {-20, 290}, .velocity = {260, -650}}}, .clutter = 200, .sway = sway});
  BallRun run;
  BallForecaster forecaster(Anticipator::Create(BuiltInTrajectoryModel(), {.horizon_seconds = kHorizon}).value(), true);
  for (int frame = 0; frame < 34; ++frame) {
    const double seconds = footage.SecondsOf(frame);
    const std::vector<TrackedBall> balls = forecaster.Update(run.Next(footage, frame), seconds);
    if (frame < 18) continue;
    // Where the ball is at another time, as this frame's camera sees that place.
    const auto miss = [&](double x, double y, double then) {
      const cv::Point2d position = footage.TruthAt(then).at(0).in_scene;
      return cv::norm(sway.At(seconds, footage.scene().size) * cv::Vec3d(position.x, position.y, 1) - cv::Vec2d(x, y));
    };
    ASSERT_EQ(balls.size(), 1);
    const auto& [ball, trail] = balls[0];
    EXPECT_LT(miss(ball.position.x, ball.position.y, seconds), 1.5);
    EXPECT_LT(miss(ball.ahead.position.x, ball.ahead.position.y, seconds + kHorizon), 8);
    EXPECT_NEAR(ball.velocity.x, 260, 25);
    ASSERT_GT(trail.size(), 10);
    EXPECT_LT(miss(trail.end()[-11].x, trail.end()[-11].y, footage.SecondsOf(frame - 10)), 1.5);
  }
}

// The mean error 200 ms ahead, for one throw of `taken` pictures a second that is stored with `stored` frames.
double ErrorWithRepeats(int taken, int stored) {
  const BallFootage footage({.size = {480, 360},
                             .frame_rate = 1.0 * taken,
                             .throws = {{.paint = kYellowPlain, .from = {-20, 290}, .velocity = {360, -650}}}});
  BallRun run;
  BallForecaster forecaster(Anticipator::Create(BuiltInTrajectoryModel(), {.horizon_seconds = 0.2}).value(), false);
  cv::RNG random(1);
  double error = 0;
  int scored = 0;
  for (int frame = 0; frame < stored; ++frame) {
    const int shown = ((2 * frame + 1) * taken - 1) / (2 * stored);
    cv::Mat3b coding_noise(footage.scene().size);
    random.fill(coding_noise, cv::RNG::UNIFORM, 0, 5);
    const double seconds = 1.0 * frame / stored;
    const std::vector<TrackedBall> balls = forecaster.Update(
        run.Next(Picture::FromMat(cv::Mat3b(footage.Render(shown) + coding_noise)), seconds), seconds);
    if (seconds < 0.55) continue;
    const Anticipation& ball = balls.at(0).anticipation;
    EXPECT_EQ(ball.track, 1);
    EXPECT_NEAR(ball.seconds, seconds, 1e-9);
    const cv::Point2d truth = footage.TruthAt(footage.SecondsOf(shown) + 0.2).at(0).centre;
    error += cv::norm(truth - cv::Point2d(ball.ahead.position.x, ball.ahead.position.y));
    ++scored;
  }
  return error / scored;
}

TEST(BallForecaster, IsNotMisledByRepeatedFrames) {
  for (const auto& [taken, stored] : {std::pair{30, 60}, {24, 30}, {25, 30}, {24, 60}}) {
    EXPECT_LT(ErrorWithRepeats(taken, stored), 4) << taken << " as " << stored;
  }
}

}  // namespace
}  // namespace fovea
