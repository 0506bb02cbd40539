#include <gmock/gmock.h>

#include "fovea/analyzer.h"
#include "fovea/gaze/pipeline.h"
#include "src/gaze/gaze_analysis.h"
#include "tests/support/ball_scene.h"
#include "tests/support/footage.h"

namespace fovea {
namespace {

using std::chrono::milliseconds;

Pipeline PipelineOf(const std::string& model, int fixations = 1) {
  return {DensityMaker::Create({Fusion{.members = {{model, 1}}}}).value(), fixations};
}

TEST(PanTiltMotion, IsMeasuredUpToHalfOfThePictureAndNotInvented) {
  const cv::Mat3b scene = DecodeWithFfmpeg(SamplePath("astronaut.png"), {640, 640}, 1).at(0);
  const cv::Rect first(160, 130, 320, 240);
  const Frame earlier(Picture::FromMat(scene(first)), {});
  for (const cv::Point turn : {cv::Point(0, 0), {8, -5}, {-45, 20}, {110, 60}, {-140, 0}, {3, -100}}) {
    const PanTiltMotion measured = MeasurePanTiltMotion(earlier, Frame(Picture::FromMat(scene(first + turn)), {}));
    const cv::Point2d middle(160, 120);
    EXPECT_EQ(measured.abrupt, cv::norm(turn) > 20) << turn;
    EXPECT_LT(cv::norm(measured.motion(middle) - middle + cv::Point2d(turn)), measured.abrupt ? 0.5 : 2.6) << turn;
  }
  const cv::Mat3b other = DecodeWithFfmpeg(SamplePath("chelsea.png"), first.size(), 1).at(0);
  const PanTiltMotion unknown = MeasurePanTiltMotion(earlier, Frame(Picture::FromMat(other), {}));
  EXPECT_TRUE(unknown.abrupt);
  EXPECT_EQ(unknown.motion.shift, cv::Point2d());
}

TEST(HeadDriver, AimsAheadOfAFlightByAsLongAsItsLastMoveTookButNotPastTheBounce) {
  const Device device{.joints = {{{false, -50, 50, 50}, {false, -50, 50, 50}}}, .view = {200, 100}};
  const MotorMap map{device, SparseMap({{1, 0, 0, {10, 0}}, {0, 1, 0, {0, -10}}}, {})};  // 10 pixels a degree.
  HeadDriver driver(SaccadeController(map), /*fixed_camera=*/false);
  const auto steer = [&](int time, const HeadState& head, double seconds_to_bounce) {
    const GazeDecision ball{{GazeReason::kBall}, {119.5, 49.5}, 0, false, {{100, 0}, {0, 1000}, seconds_to_bounce}};
    return driver.Steer(ball, Frame(Picture::FromMat(cv::Mat1b(100, 200, 9)), milliseconds(time)), head)->move;
  };
  EXPECT_LT(cv::norm(steer(0, {}, 1) - Motion(2, 0)), 1e-6);
  EXPECT_LT(cv::norm(steer(300, {.last_move = 1, .stopped_seconds = 0.2}, 1) - Motion(4, -2)), 1e-6);
  EXPECT_LT(cv::norm(steer(600, {.last_move = 2, .stopped_seconds = 0.5}, 0.1) - Motion(3, -0.5)), 1e-6);
}

TEST(HeadDriver, GoesOnAfterTheClockGoesBack) {
  const Device device{
      .joints = {{{false, -50, 50, 50}, {false, -50, 50, 50}}}, .view = {200, 100}, .settle_seconds = 0.1};
  const MotorMap map{device, SparseMap({{1, 0, 0, {10, 0}}, {0, 1, 0, {0, -10}}}, {})};
  const cv::Mat1b picture(map.device.view, 128);
  const GazeDecision gaze = {{GazeReason::kDensity}, {180, 50}};
  for (const double stopped : {100.2, 0.0}) {  // By the old clock, or by the new.
    HeadDriver driver(SaccadeController(map), /*fixed_camera=*/false);
    const auto steer = [&](int seconds, const HeadState& head) {
      return driver.Steer(gaze, Frame(Picture::FromMat(picture), std::chrono::seconds(seconds)), head).value();
    };
    EXPECT_EQ(steer(100, {}).number, 1);
    EXPECT_EQ(steer(0, {{}, 1, stopped}).hold, Hold::kUnsettled);
    EXPECT_EQ(steer(1, {{}, 1, stopped}).number, 2);
  }
}

TEST(HeadDriver, LeansTowardsTheMiddleOfItsRangesWhicheverWayItCounts) {
  const Picture scene = Picture::FromMat(DecodeWithFfmpeg(SamplePath("chelsea.png"), {200, 200}, 1).at(0));
  for (const bool reversed : {false, true}) {
    const Joint joint{reversed, -50, 50, 50};
    const MotorMap map{{.joints = {joint, joint}, .view = scene.size}, SparseMap({}, {})};
    Pipeline pipeline = PipelineOf("center", /*fixations=*/0);
    pipeline.Add(
        std::make_unique<GazeAnalysis>(1, std::nullopt, HeadDriver(SaccadeController(map), /*fixed_camera=*/false)));
    const Motion right_and_up = Motion(20, 20) * (reversed ? -1 : 1);
    const cv::Point2f point = pipeline.Process(scene, {}, HeadState{right_and_up}).decision->point;
    EXPECT_LT(point.x, 90);
    EXPECT_GT(point.y, 110);
  }
}

TEST(HeadTurn, IsNoCutAndNoMotionIfTheHeadOwnsUpToIt) {
  const cv::Mat3b scene = DecodeWithFfmpeg(SamplePath("astronaut.png"), {512, 512}, 1).at(0);
  const Picture before = Picture::FromMat(scene({0, 100, 320, 240})),
                after = Picture::FromMat(scene({110, 150, 320, 240}));
  const Map at_rest = PipelineOf("pqft").Process(after, {}).densities.at(0).map;
  for (const bool told : {false, true}) {
    Pipeline pipeline = PipelineOf("pqft");
    for (int i = 0; i < 4; ++i) pipeline.Process(before, milliseconds(33 * i));
    const Prediction turned =
        pipeline.Process(after, milliseconds(132), told ? std::optional(HeadState{.moving = true}) : std::nullopt);
    EXPECT_EQ(turned.reset, told ? Reset::kNone : Reset::kCut);
    EXPECT_GT(Correlation(turned.densities.at(0).map, at_rest), 0.999);
  }
}

TEST(HeadTurn, KeepsABallsTrackAndTheGazeGoesAheadToItsBounce) {
  const BallFootage footage(
      {.size = {640, 360}, .throws = {{.from = {60, 200}, .velocity = {150, -100}}}, .clutter = 300});
  const BounceTruth second_bounce = footage.BouncesOf(0).at(1);
  Analyzer analyzer = Analyzer::Create({.analyses = {"fixations", "balls"}, .saliency = {"center"}}).value();
  const int turn_frame = static_cast<int>(second_bounce.seconds * 30) - 12;
  Prediction last;
  for (int frame = 0; frame < turn_frame + 10; ++frame) {
    const cv::Rect view(frame < turn_frame ? 0 : 120, 0, 480, 360);
    last = analyzer
               .Analyze(Picture::FromMat(footage.Render(frame)(view)), Timestamp(frame * 1'000'000 / 30),
                        HeadState{.moving = frame == turn_frame})
               .value();
  }
  EXPECT_EQ(last.decision->target, (GazeTarget{GazeReason::kBall, 1}));
  EXPECT_LT(cv::norm(cv::Point2d(last.decision->point) + cv::Point2d(120, 0) - second_bounce.centre), 10);
}

}  // namespace
}  // namespace fovea
