#include "tests/support/blind_head.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

// Ten degrees for half the width; the view's centre is (127.5, 95.5).
SaccadeController LinearController() {
  return SaccadeController({HeadOptions().Describe(), SparseMap({{1, 0, 0, {10, 0}}, {0, 1, 0, {0, -10}}}, {})});
}

SaccadeController CalibratedController(BlindHead& head) {
  Calibration calibration = Calibration::Create(head.device, {}).value();
  EXPECT_OK(head.RunUntil(calibration, 200));
  const auto& trained = std::get<SparseMap>(calibration.map().units);
  return SaccadeController({head.device, SparseMap(trained.broad(), trained.local())});
}

TEST(SaccadeController, HoldsAndLearnsNothingUntilTheHeadHasSettled) {
  SaccadeController controller = LinearController();
  const cv::Point2d target(191.5, 63.5);
  EXPECT_EQ(controller.Decide({1, target})->move, Motion(5, 2.5));
  for (const Observation& early :
       {Observation{9, target, {{}, 0, 0}, true}, Observation{2.02, target, {{}, 1, 2}, true}}) {
    ASSERT_OK_AND_ASSIGN(const SaccadeDecision decision, controller.Decide(early));
    EXPECT_EQ(decision.hold, Hold::kUnsettled);
    EXPECT_EQ(decision.learning, std::nullopt);
  }
  const Observation settled{2.04, cv::Point2d(131.5, 95.5), {{}, 1, 2}, true};
  ASSERT_OK_AND_ASSIGN(const SaccadeDecision decision, controller.Decide(settled));
  EXPECT_EQ(decision.hold, Hold::kCentred);
  EXPECT_EQ(decision.learning, LearningOutcome::kLearned);
  EXPECT_GT(controller.map().Command(target, {})[kPan], 5);
  EXPECT_EQ(controller.Decide(settled)->learning, std::nullopt);
  EXPECT_EQ(controller.Decide({3, std::nullopt, {{}, 1, 2}})->hold, Hold::kLost);
}

TEST(SaccadeController, StaysWithinTheNarrowerLimits) {
  SaccadeController controller = LinearController();
  Device narrow = controller.device();
  narrow.joints[kTilt].max_step = 2;
  ASSERT_OK(controller.RestrictTo(narrow));
  EXPECT_EQ(controller.Decide({1, cv::Point2d(255.5, 31.5), {{42, 0}}})->move, Motion(3, 2));
  EXPECT_EQ(controller.Decide({3, cv::Point2d(255.5, 95.5), {{45, 0}, 1, 2}})->hold, Hold::kAtLimit);
  EXPECT_EQ(controller.Decide({3, cv::Point2d(63.5, 95.5), {{60, 0}, 1, 2}})->move, Motion(-5, 0));
  narrow.joints[kPan].reversed = true;
  EXPECT_THAT(controller.RestrictTo(narrow), StatusIs(absl::StatusCode::kFailedPrecondition, "sign of its pan"));
}

TEST(SaccadeController, RefusesAStopThatIsOlderThanItsMove) {
  SaccadeController controller = LinearController();
  const cv::Point2d target(200, 96);
  ASSERT_EQ(controller.Decide({5, target})->number, 1);
  EXPECT_THAT(controller.Decide({4, target, {{}, 1}}), StatusIs(absl::StatusCode::kInvalidArgument, "stopped_seconds"));
  EXPECT_EQ(controller.Decide({4, target, {{}, 1, 5.2}})->hold, Hold::kUnsettled);
}

TEST(SaccadeController, NeverTriplesItsMovesHoweverOftenTheyFallShort) {
  SaccadeController controller = LinearController();
  const cv::Point2d centre(127.5, 95.5);
  uint32_t last = 0;
  for (int round = 0; round < 100; ++round) {
    const cv::Point2d away(30 * std::cos(round), 30 * std::sin(round));
    last = controller.Decide({round + 1.0, centre + away, {{}, last, round + 0.7}})->number;
    const SaccadeDecision next =
        controller.Decide({round + 1.5, centre + away / 2, {{}, last, round + 1.2}, true}).value();
    last = std::max(last, next.number);
  }
  EXPECT_THAT(controller.map().Command(centre + cv::Point2d(12.8, 0), {})[kPan],
              testing::AllOf(testing::Gt(1.5), testing::Lt(3)));
}

TEST(SaccadeController, IgnoresOutliers) {
  BlindHead head;
  SaccadeController controller = CalibratedController(head);
  head.false_matches = 0.5;
  std::map<LearningOutcome, int> outcomes = head.Use(controller, 500);
  EXPECT_GT(outcomes[LearningOutcome::kRejected], 150);
  EXPECT_EQ(outcomes[LearningOutcome::kMotorsChanged], 0);
  EXPECT_GE(head.Evaluate(controller.map()).direct_percent, 98);
}

TEST(SaccadeController, RelearnsAWeakenedMotorAmongOutliers) {
  for (const int joint : {kPan, kTilt}) {
    BlindHead head;
    SaccadeController controller = CalibratedController(head);
    head.motors.Weaken(joint, 0.7);
    head.false_matches = 0.2;
    EXPECT_LT(head.Evaluate(controller.map()).direct_percent, 40);
    head.Use(controller, 100);
    EXPECT_GE(head.Evaluate(controller.map()).direct_percent, 95);
  }
}

}  // namespace
}  // namespace fovea
