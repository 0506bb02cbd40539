#include <hwy/targets.h>

#include "src/trajectory/correction/perceptron.h"
#include "src/trajectory/performance_index.h"
#include "tests/trajectory/tracking.h"

namespace fovea {
namespace {

TEST(LinearKalman, WithoutDriftIsTheLeastSquaresLine) {
  LinearKalman filter({1}, {.initial_velocity = 1e5, .initial_acceleration = 0, .acceleration_process = 0});
  for (const double x : {2, 2, 5}) {
    filter.Predict(1);
    filter.Update({x});
  }
  EXPECT_NEAR(filter.velocity().x, 1.2, 1e-4);
  EXPECT_NEAR(filter.position().x, 4.3, 1e-4);
}

TEST(Perceptron, GradientEqualsFiniteDifferencesOnEveryInstructionSet) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    trajectory::Rng rng(3);
    trajectory::Perceptron network(/*inputs=*/7, /*outputs=*/48, /*batch=*/5);
    std::vector<float> weights(network.weight_count());
    for (float& weight : weights) weight = static_cast<float>(0.2 * rng.Jitter());
    for (float& input : network.inputs()) input = static_cast<float>(rng.Jitter());
    const auto loss = [&] {  // Its gradient by each output is that output.
      double sum = 0;
      for (const float output : network.Forward(weights)) sum += output * output / 2.0;
      return sum;
    };
    const double at_start = loss();
    std::vector<float> gradient(weights.size());
    network.Backward(weights, gradient);
    for (size_t i = 0; i < weights.size(); i += 331) {
      const float kept = std::exchange(weights[i], weights[i] + 1e-3F);
      EXPECT_NEAR((loss() - at_start) / 1e-3, gradient[i], 0.03 + 0.02 * std::abs(gradient[i])) << i;
      weights[i] = kept;
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(BallLook, ShadeMattersLessThanHueAndPattern) {
  const BallLook red{{210, 40, 30}};
  EXPECT_EQ(Describe(red), "red plain");
  EXPECT_EQ(Describe(BallLook{{240, 240, 235}, {}, BallPattern::kStriped}), "white striped");
  EXPECT_LT(LookDistance(red, {{150, 25, 30}}), 1);
  EXPECT_GT(LookDistance(red, {{230, 140, 20}}), 1);
  EXPECT_GE(LookDistance(red, {red.colour, {}, BallPattern::kDotted}), 1);
}

TEST(PerformanceIndex, MeasuresPlaceAndLead) {
  GazeTrial trial;
  for (int i = 0; i <= 200; ++i) {  // Both jump by 100, the model 60 ms sooner.
    trial.model.push_back({i / 100.0, {i >= 94 ? 100.0 : 0}});
    if (i < 200) trial.human.push_back({i / 100.0, {i >= 100 ? 100.0 : 0}});
  }
  const PerformanceIndex index = CompareGaze({&trial, 1}, GazeDistance::kLength).value();
  EXPECT_NEAR(index.lead_seconds, 0.06, 1e-9);
  EXPECT_NEAR(index.mean_error, 3, 1e-9);
  EXPECT_NEAR(index.index, std::sqrt((1 - 3 / 50.0) * (1 - 0.06 / 0.3)), 1e-9);

  trial = {{{0, {0, 5, 0}}}, {{0, {0, 1, 1}}}};
  EXPECT_NEAR(CompareGaze({&trial, 1}, GazeDistance::kDegrees)->mean_error, 45, 1e-9);
  trial.human[0].seconds = 1;
  EXPECT_FALSE(CompareGaze({&trial, 1}, GazeDistance::kDegrees));
}

}  // namespace
}  // namespace fovea
