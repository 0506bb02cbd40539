#include <opencv2/imgproc.hpp>

#include "client/head/simulated_head.h"
#include "tests/support/blind_head.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

const HeadOptions kFlawless{
    .distortion = 0, .roll = 0, .gains = {1, 1}, .nonlinearity = 0, .motor_noise = 0, .backlash = 0};

TEST(SimulatedLens, IsAPinholeWithoutItsFlaws) {
  const double focal = 128 / std::tan(CV_PI / 12);
  const cv::Point2d pixel = Lens(kFlawless).PixelOf({0, 0, 1}, {10, 0});
  EXPECT_NEAR(pixel.x, 127.5 - focal * std::tan(CV_PI / 18), 1e-9);
  EXPECT_NEAR(Lens(kFlawless).PixelOf({0, 0, 1}, {0, 5}).y, 95.5 + focal * std::tan(CV_PI / 36), 1e-9);
}

TEST(SimulatedMotors, HaveGainsBacklashAndLimits) {
  cv::RNG random;
  Motors motors({.motor_noise = 0, .unit = MotorUnit::kSteps, .reversed = {true, false}});
  motors.Move({-150, 150}, random);
  EXPECT_NEAR(motors.pose()[kPan], 15 * 1.15 / 1.1 - 0.1, 1e-9);
  EXPECT_NEAR(motors.position()[kTilt], 150 * 0.85 / 1.1, 1e-9);
  const Pose before = motors.pose();
  motors.Move({1, 3000}, random);
  EXPECT_EQ(motors.pose()[kPan], before[kPan]);
  EXPECT_EQ(motors.position()[kTilt], 300);
}

TEST(SimulatedCamera, ShowsADotWhereTheTruthHasIt) {
  cv::Mat3b wall(Camera::WallSize({}), cv::Vec3b());
  cv::circle(wall, {480, 150}, 3, cv::Scalar::all(255), cv::FILLED);
  const Camera camera({}, wall);
  cv::RNG random;
  const cv::Moments dot = cv::moments(camera.Capture({6, 4}, random) > 160);
  const cv::Point2d truth = camera.lens().PixelOf(camera.Towards({480, 150}), {6, 4});
  EXPECT_LT(cv::norm(cv::Point2d(dot.m10, dot.m01) / dot.m00 - truth), 0.5);
}

TEST(SaccadeEvaluator, CountsWhatLandsWithinAThirtySecondOfTheWidth) {
  BlindHead head(kFlawless);
  const Evaluator evaluator(kFlawless, head.motors, 40'000, head.random);
  const Accuracy idle = evaluator.Score(std::vector<Motion>(40'000), head.random);
  EXPECT_NEAR(idle.direct_percent, 100 * CV_PI * 8 * 8 / (256 * 192), 0.1);
}

// The point runs right at 6 degrees a second, and every frame is used however stale.
int MovesAgainstAMovingPoint(bool honest_clock) {
  BlindHead blind_head;
  Calibration calibration = Calibration::Create(blind_head.device, {}).value();
  EXPECT_OK(blind_head.RunUntil(calibration, 50));
  SaccadeController controller(calibration.map());
  SimulatedHead head({}, cv::Mat3b(8, 8, cv::Vec3b()), 1);
  int against = 0;
  int moves = 0;
  for (int frame = 0; frame < 120; ++frame) {
    const double seconds = Seconds(head.FrameFrom(0)->time);
    const cv::Point2d pixel =
        blind_head.lens.PixelOf({std::tan((8 + 6 * seconds) * CV_PI / 180), 0, 1}, head.PoseAt(seconds));
    Observation seen{.seconds = honest_clock ? seconds : head.now(), .head = head.state()};
    if (blind_head.device.CheckInView(pixel).ok()) seen.target = pixel;
    const SaccadeDecision decision = controller.Decide(seen).value();
    if (decision.hold) continue;
    EXPECT_OK(head.Start(decision.number, decision.move));
    ++moves;
    against += decision.move[kPan] < 0 ? 1 : 0;
  }
  EXPECT_GE(moves, honest_clock ? 10 : 2);
  return against;
}

TEST(SaccadeLoop, LateFramesCauseNoOscillationUnlessTheyPassForFresh) {
  EXPECT_EQ(MovesAgainstAMovingPoint(/*honest_clock=*/true), 0);
  EXPECT_GT(MovesAgainstAMovingPoint(/*honest_clock=*/false), 0);
}

}  // namespace
}  // namespace fovea
