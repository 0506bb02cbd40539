#include "src/localize/point_tracker.h"

#include <gtest/gtest.h>

#include "tests/support/warps.h"

namespace fovea {
namespace {

class Tracking : public testing::Test {
 protected:
  Match Next(const cv::Mat1b& gray, bool starts_shot = false) {
    time_ += std::chrono::milliseconds(100);
    return follower_.Follow(Scene(gray), time_, starts_shot).at(0);
  }

  const cv::Point2f badge_ = kAstronautPoints[2];
  const cv::Mat1b blank_ = cv::Mat1b(512, 512, 90);
  PointTracker follower_{{Memorize(Scene(Astronaut()), badge_).value()}, {}};
  Timestamp time_{};
};

TEST_F(Tracking, KeepsUpWithSteadyChangeAndDoesNotDrift) {
  for (int frame = 0; frame < 20; ++frame) {
    const KnownWarp warp{.degrees = 5.0 * frame, .zoom = 1 - 0.02 * frame, .shift = {3.0 * frame, 0}};
    const Match match = Next(warp(Astronaut()));
    EXPECT_TRUE(match.found) << frame;
    EXPECT_LT(cv::norm(match.position - warp(badge_)), 0.5) << frame;
  }
}

TEST_F(Tracking, FindsALostPointElsewhereAtOnce) {
  EXPECT_TRUE(Next(Astronaut()).found);
  EXPECT_FALSE(Next(blank_).found);
  const KnownWarp warp{.degrees = 180};
  EXPECT_LT(cv::norm(Next(warp(Astronaut())).position - warp(badge_)), 0.5);
}

TEST_F(Tracking, SearchesThoroughlyTwiceASecondAndAfterACut) {
  const cv::Mat1b tiny = KnownWarp{.zoom = 0.2}(Astronaut());
  EXPECT_FALSE(Next(blank_).found);
  for (int frame = 1; frame <= 5; ++frame) EXPECT_EQ(Next(tiny).found, frame == 5) << frame;
  EXPECT_FALSE(Next(blank_, /*starts_shot=*/true).found);
  EXPECT_TRUE(Next(tiny, /*starts_shot=*/true).found);
}

}  // namespace
}  // namespace fovea
