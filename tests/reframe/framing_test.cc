#include "src/reframe/framing.h"

#include <random>

#include <gtest/gtest.h>
#include <opencv2/core.hpp>

namespace fovea {
namespace {

TEST(CropSize, IsExactWhereThatCostsLittle) {
  EXPECT_EQ(CropSize({1920, 1080}, 9.0 / 16), cv::Size(594, 1056));
  EXPECT_EQ(CropSize({352, 288}, 0.5625), cv::Size(162, 288));
  EXPECT_EQ(CropSize({1920, 1080}, 1), cv::Size(1080, 1080));
  EXPECT_EQ(CropSize({1920, 1080}, 0.8F), cv::Size(864, 1080));
  EXPECT_EQ(CropSize({1920, 1080}, 2.39), cv::Size(1912, 800));
  EXPECT_EQ(CropSize({1920, 1080}, 1.777778), cv::Size(1920, 1080));
  EXPECT_EQ(CropSize({1080, 1920}, 16.0 / 9), cv::Size(1056, 594));
  EXPECT_EQ(CropSize({451, 301}, 1), cv::Size(300, 300));
}

TEST(CropSize, IsOtherwiseTheNearest) {
  EXPECT_EQ(CropSize({320, 240}, 9.0 / 16), cv::Size(136, 240));
  EXPECT_EQ(CropSize({1920, 1080}, std::sqrt(2.0)), cv::Size(1528, 1080));
  EXPECT_EQ(CropSize({8, 8}, 0.01), cv::Size(2, 8));
  EXPECT_EQ(CropSize({1, 1}, 9.0 / 16), cv::Size(1, 1));
}

TEST(Framing, KeepsEveryWindowEvenAndInsideTheBars) {
  std::mt19937 random(1);
  const auto up_to = [&](int most) { return static_cast<int>(random() % most); };
  for (int trial = 0; trial < 2000; ++trial) {
    const cv::Size display(2 + up_to(trial % 2 == 0 ? 30 : 4000), 2 + up_to(trial % 3 == 0 ? 30 : 4000));
    const int across = 1 + display.width / 8, down = 1 + display.height / 8;
    const Bars bars{up_to(across), up_to(down), up_to(across), up_to(down)};
    const cv::Rect inside(cv::Point(bars.left, bars.top), cv::Point(display) - cv::Point(bars.right, bars.bottom));
    const double aspect = (1.0 + up_to(40)) / (1 + up_to(40));
    const cv::Rect area = InsideBars(display, bars);
    const Framing framing(area, CropSize(area.size(), aspect));
    for (const double place : {0.0, framing.middle(), framing.places() - 1.0}) {
      const cv::Rect window = framing.WindowAt(place);
      ASSERT_EQ(window & inside, window) << display << inside << aspect;
      ASSERT_EQ((window.x | window.y | window.width | window.height) & 1, 0) << window;
      ASSERT_TRUE(std::abs(window.width - window.height * aspect) <= 2 ||
                  std::abs(window.height - window.width / aspect) <= 2);
    }
  }
}

TEST(Framing, RefusesWhatIsNoAspect) {
  for (const double aspect : {0.0, -1.0, 101.0, std::nan("")}) EXPECT_FALSE(CheckAspect(aspect).ok()) << aspect;
}

}  // namespace
}  // namespace fovea
