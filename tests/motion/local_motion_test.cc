#include "src/motion/local_motion.h"

#include <gtest/gtest.h>

#include "tests/support/warps.h"

namespace fovea {
namespace {

// The astronaut, with the cat's face in front, both shifted by whole pixels. A cell is 4 pixels.
Frame TwoLayers(cv::Point background, cv::Point object) {
  static const cv::Mat1b cat = GraySample("chelsea.png", {96, 64});
  cv::Mat1b picture = Astronaut()(cv::Rect(cv::Point(80, 100) - background, cv::Size(352, 200))).clone();
  cat.copyTo(picture(cv::Rect(cv::Point(200, 100) + object, cat.size())));
  return {Picture::FromMat(picture), {}};
}

const cv::Rect kObjectCells(54, 28, 16, 10), kBackgroundCells(6, 6, 36, 36);

TEST(LocalMotion, IsNoneOnAStillScene) {
  const LocalMotion motion = MeasureLocalMotion(TwoLayers({}, {}), TwoLayers({}, {}));
  EXPECT_EQ(cv::norm(motion.speed) + cv::norm(motion.change) + cv::norm(motion.pan), 0);
  EXPECT_EQ(motion.origin(20, 30), cv::Vec2f(30, 20));
}

TEST(LocalMotion, IsTheObjectsAloneWhileTheCameraPans) {
  const LocalMotion motion = MeasureLocalMotion(TwoLayers({}, {}), TwoLayers({9, -3}, {11, -3}));
  EXPECT_LT(cv::norm(motion.pan - cv::Point2f(2.25, -0.75)), 0.05);
  EXPECT_LT(cv::mean(motion.speed(kBackgroundCells))[0], 0.02);
  EXPECT_GT(cv::mean(motion.speed(kObjectCells))[0], 0.2);
  EXPECT_GT(cv::mean(motion.change(kObjectCells))[0], 20 * cv::mean(motion.change(kBackgroundCells))[0]);

  const auto mean_shift = [&](cv::Rect cells) {
    const cv::Scalar origin = cv::mean(motion.origin(cells));
    return cv::Point2d(cells.tl() + cells.br() - cv::Point(1, 1)) / 2 - cv::Point2d(origin[0], origin[1]);
  };
  EXPECT_LT(cv::norm(mean_shift(kBackgroundCells) - cv::Point2d(2.25, -0.75)), 0.05);
  EXPECT_LT(cv::norm(mean_shift(kObjectCells) - cv::Point2d(2.75, -0.75)), 0.2);
}

TEST(LocalMotion, TellsWhatTheCameraFollowsFromWhatPassesBy) {
  const LocalMotion followed = MeasureLocalMotion(TwoLayers({}, {}), TwoLayers({9, 0}, {}));
  EXPECT_GT(cv::mean(followed.held(kObjectCells))[0], 0.8);
  EXPECT_LT(cv::mean(followed.held(kBackgroundCells))[0], -0.6);
  EXPECT_GT(cv::mean(followed.screen_speed(kBackgroundCells))[0], 5 * cv::mean(followed.screen_speed(kObjectCells))[0]);

  const LocalMotion resting = MeasureLocalMotion(TwoLayers({}, {}), TwoLayers({}, {3, 0}));
  EXPECT_LT(cv::norm(resting.held(kObjectCells), cv::NORM_INF), 0.1);
}

TEST(LocalMotion, HasLessStrainThanSpeedWhereAllMovesAsOne) {
  const LocalMotion motion = MeasureLocalMotion(TwoLayers({}, {}), TwoLayers({}, {1, 0}));
  EXPECT_LT(cv::mean(motion.strain(kObjectCells))[0], 0.75 * cv::mean(motion.speed(kObjectCells))[0]);
  EXPECT_LT(cv::mean(motion.strain(kBackgroundCells))[0], 0.01);
}

}  // namespace
}  // namespace fovea
