#include "src/reframe/path_search.h"

#include <gtest/gtest.h>
#include <opencv2/core.hpp>

namespace fovea::reframe {
namespace {

// Tries every path.
double BestTotalFrom(const cv::Mat1f& gains, int tick, PathState state) {
  if (tick == gains.rows) return 0;
  double best = -1e9;
  for (int speed = state.speed - kTopAcceleration; speed <= state.speed + kTopAcceleration; ++speed) {
    const int place = state.place + speed;
    if (place < 0 || place >= gains.cols || std::abs(speed) > kTopSpeed) continue;
    best = std::max(best,
                    gains(tick, place) - MoveCost(state.speed, speed) + BestTotalFrom(gains, tick + 1, {place, speed}));
  }
  return best;
}

TEST(BestPath, IsAsGoodAsTheBestOfAllPaths) {
  cv::RNG random(3);
  for (int trial = 0; trial < 10; ++trial) {
    cv::Mat1f gains(5, 30);
    random.fill(gains, cv::RNG::UNIFORM, 0, 0.01 * (1 + trial));
    const PathState start{random.uniform(10, 20), random.uniform(-6, 7)};
    PathState state = start;
    double total = 0;
    for (int tick = 0; const int place : BestPath(gains, start)) {
      ASSERT_LE(std::abs(place - state.place - state.speed), kTopAcceleration);
      total += gains(tick++, place) - MoveCost(state.speed, place - state.place);
      state = {place, place - state.place};
    }
    EXPECT_NEAR(total, BestTotalFrom(gains, 0, start), 1e-5);
  }
}

}  // namespace
}  // namespace fovea::reframe
