#include "src/trajectory/adapt/hierarchical_regression.h"
#include "tests/trajectory/tracking.h"

namespace fovea {
namespace {

using trajectory::HierarchicalRegression;

// Each number gives another throw, which bounces twice.
Throw SimulateHops(const ThrowPhysics& physics, int number) {
  return SimulateThrow(physics, number, {number * 37 % 100 * 1.0, 380.0 + number * 53 % 60},
                       {200.0 + number * 71 % 100, -150.0 - number * 29 % 150}, 2.1);
}

TrajectoryModel TrainOnHops(const ThrowPhysics& physics, double effort) {
  std::vector<Throw> throws;
  for (int i = 0; i < 8; ++i) throws.push_back(SimulateHops(physics, i));
  return TrainOn(throws, {.effort = effort}).value().model;
}

// Of the forecasts that span the first and the second bounce.
std::array<double, 2> BounceErrors(Anticipator& anticipator, const Throw& thrown) {
  const std::vector<Anticipation> answers = Follow(anticipator, thrown.samples);
  const auto through = [&](const Forecast& bounce) {
    const auto last = static_cast<size_t>(bounce.seconds * 60);
    return ForecastError(answers, thrown, last + 2 - kAhead, last);
  };
  return {through(thrown.bounces.at(0)), through(thrown.bounces.at(1))};
}

ThrowPhysics FloorAt(double level) {
  return {.floor = [=](const Vec3&) { return level; }};
}

// With sigmas that cannot widen and strong evidence of large values, both priors are normal.
TEST(HierarchicalRegression, SharesTheEvidenceAsTheClosedFormDoes) {
  HierarchicalRegression regression({.common = {2}, .deviation = {1}, .widest = {1}});
  HierarchicalRegression::Group group;
  const HierarchicalRegression::Equation equation{.slopes = {1}, .value = 1};
  for (int i = 0; i < 3; ++i) regression.Add({&equation, 1}, /*weight=*/1, group);
  // Three measurements of 1, against a prior variance of 1 + 1. The deviation's prior narrows by a few percent.
  EXPECT_NEAR(regression.Of(group)[0], 3 / (3 + 1 / 2.0), 0.01);
  EXPECT_NEAR(regression.common()[0], regression.Of(group)[0] / 2, 0.03);
  EXPECT_EQ(regression.Of({}), regression.common());
  EXPECT_EQ(regression.common()[1], 0);
}

TEST(HierarchicalRegression, FindsTheLineThatGroupsAgreeOnDespiteAnOddOne) {
  HierarchicalRegression regression({.common = {1, 1}, .deviation = {0.1, 0.1}, .widest = {20, 20}});
  const auto add_line = [&](double offset, double slope) {
    HierarchicalRegression::Group group;
    for (int x = -10; x <= 10; ++x) {
      const HierarchicalRegression::Equation equation{.slopes = {5, 1.0 * x}, .value = 5 * offset + slope * x};
      regression.Add({&equation, 1}, /*weight=*/1, group);
    }
    return regression.Of(group);
  };
  for (int i = 0; i < 5; ++i) add_line(7, -3);
  EXPECT_NEAR(add_line(-5, -3)[0], -5, 0.1);
  EXPECT_NEAR(regression.common()[0], 7, 0.1);
  EXPECT_NEAR(regression.common()[1], -3, 0.1);
}

TEST(HierarchicalRegression, AGroupThatContradictsItselfCountsForLittle) {
  HierarchicalRegression regression({.common = {1}, .deviation = {0.1}, .widest = {20}});
  const auto add_group = [&](double first, double second) {
    HierarchicalRegression::Group group;
    for (int i = 0; i < 20; ++i) {
      const HierarchicalRegression::Equation equation{.slopes = {1}, .value = i < 10 ? first : second};
      regression.Add({&equation, 1}, /*weight=*/1, group);
    }
  };
  add_group(30, -10);
  add_group(2, 2);
  EXPECT_NEAR(regression.common()[0], 2, 0.3);  // Least squares gives 6.
}

TEST(Adaptation, FindsAMovedFloorByTheSecondBounce) {
  const TrajectoryModel model = TrainOnHops({}, /*effort=*/0);
  for (const double move : {-20, 20}) {
    Anticipator anticipator = AnticipatorOf(model);
    const auto [first, second] = BounceErrors(anticipator, SimulateHops(FloorAt(600 + move), 20));
    EXPECT_GT(first, 20);  // Up to (1 + restitution) times the move.
    EXPECT_LT(second, 6);
    EXPECT_LT(BounceErrors(anticipator, SimulateHops(FloorAt(600 + move), 21))[0], 6);
    anticipator.Reset();
    EXPECT_EQ(BounceErrors(anticipator, SimulateHops(FloorAt(600 + move), 20))[0], first);
  }
}

TEST(Adaptation, LearnsThatTheBallsAreSofter) {
  Anticipator anticipator = AnticipatorOf(TrainOnHops({}, /*effort=*/0));
  const ThrowPhysics softer{.restitution = [](const Vec3&) { return 0.65; }};
  const double at_first = BounceErrors(anticipator, SimulateHops(softer, 20))[0];
  for (int i = 21; i < 25; ++i) Follow(anticipator, SimulateHops(softer, i).samples);
  EXPECT_LT(BounceErrors(anticipator, SimulateHops(softer, 20))[0], at_first / 2);
}

TEST(Adaptation, OneOddBallOrRubbishDoesNotSpoilTheNext) {
  Anticipator anticipator = AnticipatorOf(TrainOnHops({}, /*effort=*/0));
  for (int i = 20; i < 24; ++i) Follow(anticipator, SimulateHops({}, i).samples);
  Follow(anticipator, SimulateHops(FloorAt(630), 24).samples);
  EXPECT_LT(BounceErrors(anticipator, SimulateHops({}, 25))[0], 4);
  Follow(anticipator, SimulateHops({.restitution = [](const Vec3&) { return 1.4; }, .friction = 2}, 26).samples);
  EXPECT_LT(BounceErrors(anticipator, SimulateHops({}, 27))[0], 4);
  for (int i = 0; i < 60; ++i) {
    EXPECT_TRUE(anticipator.Observe({28, i / 60.0, {1e6 * i, 1e4 * i * i}}).known);
  }
  EXPECT_LT(BounceErrors(anticipator, SimulateHops({}, 29))[0], 4);
}

// Only the learned correction knows this wind. Larger and slower, the same throws obey the same laws in other units.
TEST(Adaptation, TheCorrectionHoldsInOtherUnits) {
  const auto scene = [](double size, double time) {
    const double acceleration = size / (time * time);
    return ThrowPhysics{.gravity = {0, 1500 * acceleration},
                        .floor = [=](const Vec3&) { return 600 * size; },
                        .wind = [=](const Vec3& at) { return Vec3{at.y > 400 * size ? 1500 * acceleration : 0}; }};
  };
  const TrajectoryModel model = TrainOn(Lobs(scene(1, 1), 12), {.effort = 0.15}).value().model;
  ASSERT_TRUE(model.trained->correction);
  const auto error = [&](double size, double time) {
    Anticipator anticipator = AnticipatorOf(model);
    double sum = 0;
    for (int i = 50; i < 60; ++i) {
      const Throw thrown = SimulateThrow(scene(size, time), i, Vec3{i * 37 % 100 * 1.0, 250.0 + i * 53 % 100} * size,
                                         Vec3{200.0 + i * 71 % 100, -150.0 - i * 29 % 150} * (size / time), 1.4);
      const double own = ForecastError(Follow(anticipator, thrown.samples), thrown, 10, SampleOfBounce(thrown));
      if (i >= 55) sum += own / size;  // Once five throws have been seen.
    }
    return sum;
  };
  const double unchanged = error(1, 1);
  for (const auto& [size, time] : {std::pair(0.9, 1.0), {1.1, 1.0}, {1.0, 0.9}, {1.0, 1.1}}) {
    EXPECT_LT(error(size, time), 1.5 * unchanged) << size << " " << time;
  }
}

TEST(Adaptation, DoesNotDependOnTheHorizon) {
  const TrajectoryModel model = TrainOnHops({}, /*effort=*/0);
  Anticipator near = AnticipatorOf(model, {.horizon_seconds = 0});
  Anticipator far = AnticipatorOf(model, {.horizon_seconds = 2});
  const Throw thrown = SimulateHops(FloorAt(620), 20);
  const auto between = static_cast<size_t>(30 * (thrown.bounces.at(0).seconds + thrown.bounces.at(1).seconds));
  const std::optional<BounceForecast> bounce = Follow(near, thrown.samples)[between].bounce;
  ASSERT_TRUE(bounce);
  EXPECT_NEAR(bounce->position.y, 620, 3);
  EXPECT_EQ(bounce->position, Follow(far, thrown.samples)[between].bounce.value().position);
}

}  // namespace
}  // namespace fovea
