#include <gtest/gtest.h>

#include "src/motion/black_bars.h"
#include "tests/support/warps.h"

namespace fovea {
namespace {

cv::Mat1b FullHdInBars(const Bars& bars) {
  cv::Mat1b picture(1080, 1920, 3);
  const cv::Rect content(cv::Point(bars.left, bars.top), cv::Point(1920 - bars.right, 1080 - bars.bottom));
  cv::resize(Astronaut()(cv::Rect(100, 0, 250, 250)), picture(content), content.size());
  return picture;
}

BarDetection BarsOf(const cv::Mat1b& picture) {
  return DetectBars({Picture::FromMat(picture), {}, Detail::k704}).value();
}

void ExpectFound(const Bars& bars, const cv::Rect& subtitle = {}) {
  cv::Mat1b picture = FullHdInBars(bars);
  cv::rectangle(picture, subtitle, 255, cv::FILLED);
  const Bars found = BarsOf(picture).found;
  for (const auto side : {&Bars::left, &Bars::top, &Bars::right, &Bars::bottom}) {
    EXPECT_NEAR(found.*side, bars.*side + 1.5, 2) << cv::Vec4i(bars.left, bars.top, bars.right, bars.bottom);
  }
}

TEST(DetectBars, FindsThemToAFewPixels) {
  for (const cv::Size bars : {cv::Size(0, 0), {0, 21}, {0, 131}, {0, 138}, {240, 0}, {656, 0}, {240, 135}}) {
    ExpectFound({bars.width, bars.height, bars.width, bars.height});
  }
}

TEST(DetectBars, FindsUnequalAndLoneOnes) {
  for (const Bars& bars : {Bars{0, 60, 0, 210}, {500, 0, 812, 0}, {0, 0, 0, 270}, {24, 0, 0, 0}, {480, 0, 0, 270}}) {
    ExpectFound(bars);
  }
}

TEST(DetectBars, TakesNoNightSkyOrShadowForALoneBar) {
  cv::Mat1b stars = FullHdInBars({.top = 400}), glow = stars.clone(), shadow(1080, 1920);
  for (int x = 100; x < 1920; x += 300) cv::circle(stars, {x, 30 + x / 8}, 2, 200, cv::FILLED);
  for (int y = 0; y < 400; ++y) glow.row(y) = 2 + y / 30.0;
  for (int y = 0; y < 1080; ++y) shadow.row(y) = std::max(y - 300, 0) / 4.0;
  for (const cv::Mat1b& picture : {stars, glow, shadow}) EXPECT_EQ(BarsOf(picture).found, Bars());
}

TEST(DetectBars, TakesNoDarkWallOrStageForBars) {
  cv::Mat1b wall = FullHdInBars({.left = 450}), hall = FullHdInBars({500, 90, 150, 270});
  wall.setTo(9, wall < 9);
  hall.setTo(9, hall < 9);
  cv::Mat1b stage = FullHdInBars({0, 500, 0, 120});
  stage(cv::Rect(1200, 240, 200, 260)) = 170;  // A head above a lit desk.
  for (const cv::Mat1b& picture : {wall, hall, stage}) EXPECT_EQ(BarsOf(picture).found, Bars());
}

TEST(DetectBars, FindsThemUnderASubtitle) {
  for (const Bars& bars : {Bars{0, 138, 0, 138}, {0, 50, 0, 210}, {0, 0, 0, 210}, {240, 135, 240, 135}}) {
    for (const cv::Rect& subtitle : {cv::Rect(560, 980, 800, 50), {560, 850, 800, 180}}) ExpectFound(bars, subtitle);
  }
}

TEST(DetectBars, AllowsThoseThatACaptionHides) {
  cv::Mat1b picture = FullHdInBars({0, 138, 0, 138});
  picture(cv::Rect(400, 50, 1100, 50)) = 255;
  EXPECT_EQ(BarsOf(picture).found, Bars());
  EXPECT_GE(BarsOf(picture).possible.height, 138);
  EXPECT_FALSE(DetectBars({Picture::FromMat(cv::Mat1b(90, 160, 3)), {}}).has_value());
}

}  // namespace
}  // namespace fovea
