#include "tests/support/blind_head.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

TEST(KohonenMap, OrganisesItsSensoryLayerWithoutFolds) {
  cv::RNG random = SeededRandom(1, 0);
  const std::vector<KohonenMap::Unit> units = KohonenMap::Untrained({1, 0.75}, {1, 1}, random).units();
  int clockwise = 0;
  double area = 0;
  for (int cell = 0; cell < 30 * 30; ++cell) {
    const int unit = cell / 30 * 31 + cell % 30;
    const double turn =
        cv::Point2d(units[unit + 1].place - units[unit].place).cross(units[unit + 31].place - units[unit].place);
    clockwise += turn > 0 ? 1 : 0;
    area += std::abs(turn);
  }
  EXPECT_THAT(clockwise, testing::AnyOf(0, 30 * 30));
  EXPECT_NEAR(area, 2 * 1.5 * 900 / 961, 0.2);  // The outer units lie half a cell inside the view.
}

TEST(KohonenMap, MovesUnitsByGainTimesNeighbourhood) {
  std::vector<KohonenMap::Unit> units;
  for (int unit = 0; unit < 961; ++unit) units.push_back({cv::Vec2i(unit % 31, unit / 31), {1, 0}});
  KohonenMap map(units);
  map.MoveTowards({10.2, 4.9}, {3, 4}, {.gain = 0.5, .width = 2});
  EXPECT_EQ(map.Command({{10, 5}}), Motion(2, 2));
  EXPECT_NEAR(map.Command({{12, 4}})[kTilt], 2 * std::exp(-5.0 / 8), 1e-12);
  EXPECT_EQ(map.Command({{30, 30}}), Motion(1, 0));
}

TEST(Calibration, TrainsAKohonenMapFromRandomVectors) {
  BlindHead head;
  ASSERT_OK_AND_ASSIGN(Calibration calibration, Calibration::Create(head.device, {MapMethod::kKohonen, 10}));
  EXPECT_LT(head.Evaluate(calibration.map()).direct_percent, 3);
  ASSERT_OK(head.RunUntil(calibration, 12'000));
  EXPECT_GT(head.Evaluate(calibration.map(), 3000).direct_percent, 90);
}

TEST(Calibration, TrainsASparseMapForAnyHeadDespiteFalseMatches) {
  for (const HeadOptions& options :
       {HeadOptions{}, HeadOptions{.roll = 100, .unit = MotorUnit::kRadians, .reversed = {true, false}},
        HeadOptions{.field_of_view = 4, .backlash = 0.02, .unit = MotorUnit::kSteps, .reversed = {false, true}}}) {
    BlindHead head(options);
    head.false_matches = 0.1;
    ASSERT_OK_AND_ASSIGN(Calibration calibration, Calibration::Create(head.device, {}));
    ASSERT_OK(head.RunUntil(calibration, 200));
    EXPECT_GE(head.Evaluate(calibration.map()).direct_percent, 98) << options.roll << " " << options.field_of_view;
  }
}

TEST(Calibration, KeepsEveryMoveWithinTheLimitsAndEveryRunWithinItsSaccades) {
  BlindHead head({.limits = {12, 9}, .max_step = 8});
  ASSERT_OK_AND_ASSIGN(Calibration calibration, Calibration::Create(head.device, {MapMethod::kKohonen, 2}));
  int looks = 0;
  int most_looks = 0;
  while (calibration.progress().runs < 300) {
    const CalibrationRequest request = calibration.request();
    const Motion goal = head.motors.position() + request.move.value_or(Motion());
    ASSERT_LE(cv::norm(request.move.value_or(Motion()), cv::NORM_INF), 8);
    ASSERT_TRUE(std::abs(goal[kPan]) < 12 + 1e-9 && std::abs(goal[kTilt]) < 9 + 1e-9) << goal;
    looks = request.task == CalibrationRequest::Task::kFindTarget ? looks + 1 : 0;
    most_looks = std::max(most_looks, looks);
    ASSERT_OK(head.Step(calibration));
  }
  EXPECT_EQ(most_looks, 4);  // Away, back, and two corrections.
}

TEST(Calibration, NamesADeadMotor) {
  BlindHead head({.gains = {1, 0}});
  ASSERT_OK_AND_ASSIGN(Calibration calibration, Calibration::Create(head.device, {}));
  EXPECT_THAT(head.RunUntil(calibration, 100), StatusIs(absl::StatusCode::kFailedPrecondition, "tilt moves"));
}

}  // namespace
}  // namespace fovea
