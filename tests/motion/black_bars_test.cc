#include "src/motion/black_bars.h"

#include <gtest/gtest.h>

#include "tests/support/warps.h"

namespace fovea {
namespace {

Frame Barred(cv::Rect content, int milliseconds = 0) {
  cv::Mat1b picture(200, 352, 3);
  cv::resize(Astronaut()(cv::Rect(100, 0, 250, 250)), picture(content), content.size());
  return {Picture::FromMat(picture), std::chrono::milliseconds(milliseconds)};
}

const cv::Rect kAllCells(0, 0, 88, 50);

TEST(BlackBars, LeaveALitPartWhereverTheyAre) {
  EXPECT_EQ(LitPart(Barred({30, 0, 300, 120}).Gray(View::k352)).size(), cv::Size(300, 120));
  EXPECT_TRUE(LitPart(cv::Mat1b(50, 88, 16)).empty());
}

TEST(BlackBars, AreFoundOnEitherAxisAndBoth) {
  EXPECT_EQ(InsideBlackBars(Barred({0, 0, 352, 200})), kAllCells);
  EXPECT_EQ(InsideBlackBars(Barred({0, 24, 352, 152})), cv::Rect(0, 6, 88, 38));
  EXPECT_EQ(InsideBlackBars(Barred({120, 0, 112, 200})), cv::Rect(30, 0, 28, 50));
  EXPECT_EQ(InsideBlackBars(Barred({42, 22, 268, 156})), cv::Rect(11, 6, 66, 38));
}

TEST(BlackBars, AreNotANightSkyOrOneDarkSide) {
  cv::Mat1b night(200, 352, uint8_t{0});
  EXPECT_EQ(InsideBlackBars({Picture::FromMat(night), {}}), kAllCells);
  cv::circle(night, {176, 100}, 60, 220, cv::FILLED);
  EXPECT_EQ(InsideBlackBars({Picture::FromMat(night), {}}), kAllCells);
  EXPECT_EQ(InsideBlackBars(Barred({0, 60, 352, 140})), kAllCells);
}

TEST(BlackBars, GiveWayAtOnceButMustLastToCount) {
  const cv::Rect wide(0, 24, 352, 152), whole(0, 0, 352, 200);
  BarTracker tracker;
  EXPECT_EQ(tracker.Inside(Barred(wide, 0)).y, 6);
  EXPECT_EQ(tracker.Inside(Barred(whole, 40)).y, 0);
  EXPECT_EQ(tracker.Inside(Barred(wide, 80)).y, 0);
  EXPECT_EQ(tracker.Inside(Barred(wide, 400)).y, 0);
  EXPECT_EQ(tracker.Inside(Barred(wide, 700)).y, 6);
}

}  // namespace
}  // namespace fovea
