#include "src/motion/panels.h"

#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>

namespace fovea {
namespace {

cv::Mat1b SoftClouds(int seed) {
  cv::Mat1b coarse(12, 20), clouds;
  cv::RNG(seed).fill(coarse, cv::RNG::UNIFORM, 0, 256);
  cv::resize(coarse, clouds, {352, 200}, 0, 0, cv::INTER_CUBIC);
  return clouds;
}

TEST(PanelFinder, FindsAnInsetAndAHalfJustInsideTheirEdges) {
  for (const auto& [panel, inside] : {std::pair(cv::Rect(240, 10, 100, 70), cv::Rect(241, 11, 98, 68)),
                                      {cv::Rect(0, 120, 110, 80), cv::Rect(0, 121, 109, 79)},
                                      {cv::Rect(176, 0, 176, 200), cv::Rect(177, 0, 175, 200)}}) {
    cv::Mat1b picture = SoftClouds(1);
    SoftClouds(2)(panel).copyTo(picture(panel));
    const cv::Rect2f face = cv::Rect(panel.x + panel.width / 2 - 12, panel.y + 20, 24, 30);
    EXPECT_EQ(PanelFinder(picture).Around(face), inside);
  }
}

TEST(PanelFinder, TakesNoTextureOrHorizonOrShortEdgeForOne) {
  cv::Mat1b noise(200, 352), scene = SoftClouds(3);
  cv::RNG(4).fill(noise, cv::RNG::UNIFORM, 0, 256);
  scene.rowRange(150, 200) = 0;
  scene(cv::Rect(220, 40, 30, 70)) = 255;
  for (const cv::Mat1b& picture : {noise, scene}) EXPECT_EQ(PanelFinder(picture).Around({150, 50, 30, 40}), cv::Rect());
}

}  // namespace
}  // namespace fovea
