#include <gtest/gtest.h>

#include "fovea/motion/black_bars.h"
#include "tests/support/warps.h"

namespace fovea {
namespace {

cv::Mat1b FullHdInBars(cv::Size bars) {
  cv::Mat1b picture(1080, 1920, 3);
  const cv::Rect content(cv::Point(bars), picture.size() - bars - bars);
  cv::resize(Astronaut()(cv::Rect(100, 0, 250, 250)), picture(content), content.size());
  return picture;
}

BarReading BarsOf(const cv::Mat1b& picture) { return ReadBars({Picture::FromMat(picture), {}, Detail::k704}).value(); }

TEST(ReadBars, FindsThemToAFewPixels) {
  for (const cv::Size bars : {cv::Size(0, 0), {0, 21}, {0, 131}, {0, 138}, {240, 0}, {656, 0}, {240, 135}}) {
    const cv::Size found = BarsOf(FullHdInBars(bars)).found;
    EXPECT_NEAR(found.width, bars.width + 1.5, 2) << bars;
    EXPECT_NEAR(found.height, bars.height + 1.5, 2) << bars;
  }
}

TEST(ReadBars, AllowsThoseThatASubtitleHides) {
  cv::Mat1b picture = FullHdInBars({0, 138});
  picture(cv::Rect(400, 980, 1100, 50)) = 255;
  EXPECT_EQ(BarsOf(picture).found.height, 0);
  EXPECT_GE(BarsOf(picture).possible.height, 138);
  EXPECT_FALSE(ReadBars({Picture::FromMat(cv::Mat1b(90, 160, 3)), {}}).has_value());
}

}  // namespace
}  // namespace fovea
