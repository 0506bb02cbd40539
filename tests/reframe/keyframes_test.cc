#include "src/reframe/keyframes.h"

#include <gtest/gtest.h>

namespace fovea {
namespace {

PlannedPane PanThrough(const std::vector<std::pair<int, int>>& lefts, Easing easing) {
  PlannedPane pane;
  for (const auto& [frame, left] : lefts) pane.keyframes.push_back({frame, {left, 0, 600, 1080}, easing});
  return pane;
}

TEST(Easing, BetweenTwoKeyframesIsTheSmoothstepALineOrAJump) {
  for (int frame = 0; frame <= 40; ++frame) {
    const auto left = [&](Easing easing) { return PanThrough({{10, 100}, {30, 500}}, easing).SourceAt(frame).x; };
    const double u = std::clamp((frame - 10) / 20.0, 0.0, 1.0);
    EXPECT_NEAR(left(Easing::kSmooth), 100 + 400 * u * u * (3 - 2 * u), 1e-9);
    EXPECT_NEAR(left(Easing::kLinear), 100 + 400 * u, 1e-9);
    EXPECT_EQ(left(Easing::kHold), frame < 30 ? 100 : 500);
  }
}

TEST(Easing, PassesThroughAKeyframeWithoutAJoltAndNeverOvershoots) {
  const PlannedPane pane = PanThrough({{0, 0}, {100, 50}, {200, 900}, {300, 900}, {400, 0}}, Easing::kSmooth);
  const auto speed = [&](int frame) { return pane.SourceAt(frame + 1).x - pane.SourceAt(frame).x; };
  EXPECT_GT(speed(100), 0.5);
  for (int frame = 0; frame < 400; ++frame) {
    ASSERT_LT(std::abs(speed(frame) - speed(frame - 1)), 0.6) << frame;
    ASSERT_TRUE(frame < 200 ? speed(frame) > 0 : frame < 300 ? speed(frame) == 0 : speed(frame) < 0) << frame;
  }
}

TEST(FitKeyframes, FollowsAPathCloselyWithFewAndRestsWhereItDoes) {
  std::vector<cv::Rect2f> path;
  for (int i = 0; i < 600; ++i) {
    const double t = std::clamp(i - 100, 0, 400) / 50.0;
    path.emplace_back(cv::Rect2d(500 - 300 * std::cos(t) + 20 * t, 0, 600, 1080));
  }
  const PlannedPane pane = {.keyframes = reframe::FitKeyframes(path, 1000)};
  EXPECT_LE(pane.keyframes.size(), 16);
  for (int i = 0; i < 600; ++i) ASSERT_NEAR(pane.SourceAt(1000 + i).x, path[i].x, 8) << i;
  EXPECT_EQ(pane.SourceAt(1000), pane.SourceAt(1100));
  EXPECT_EQ(pane.SourceAt(1500), pane.SourceAt(1599));
}

}  // namespace
}  // namespace fovea
