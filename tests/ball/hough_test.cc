#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>

#include "src/ball/detect/candidates.h"

namespace fovea {
namespace {

// `draw` works at four times the size.
template <typename Draw>
ColourPlanes Drawn(const Draw& draw) {
  cv::Mat3b large(480, 480, cv::Vec3b(120, 120, 120)), small;
  draw(large, cv::Scalar(40, 200, 90));
  cv::resize(large, small, {120, 120}, 0, 0, cv::INTER_AREA);
  ColourPlanes planes = ColourPlanes::Blank(small.size());
  planes.Fill(small);
  return planes;
}

const cv::Point kDrawnCentre(242, 230);
const cv::Point2f kCentre(60.125F, 57.125F);

TEST(FindRim, CorrectsAPoorGuessAtAnySize) {
  for (const float radius : {4.F, 10.F, 40.F}) {
    const ColourPlanes picture =
        Drawn([&](cv::Mat& m, cv::Scalar ink) { cv::circle(m, kDrawnCentre, cvRound(4 * radius), ink, cv::FILLED); });
    const Rim rim = FindRim(picture, {kCentre + cv::Point2f(0.3F, -0.2F) * radius, 0.85F * radius, 0.85F * radius}, 60);
    EXPECT_LT(cv::norm(rim.ellipse.centre - kCentre), 0.05 * radius);
    EXPECT_NEAR(rim.ellipse.radius, radius, 0.07 * radius);
    EXPECT_GT(rim.support, 0.9);
  }
}

TEST(FindRim, FindsASquashedBall) {
  const ColourPlanes picture =
      Drawn([](cv::Mat& m, cv::Scalar ink) { cv::ellipse(m, kDrawnCentre, {100, 40}, 30, 0, 360, ink, cv::FILLED); });
  const Rim rim = FindRim(picture, {kCentre + cv::Point2f(2, -1), 10, 24, {0.866F, 0.5F}}, 60);
  EXPECT_LT(cv::norm(rim.ellipse.centre - kCentre), 0.7);
  EXPECT_GT(rim.support, 0.9);
}

TEST(FindRim, FindsTheCentreOfAHalfHiddenBall) {
  const ColourPlanes picture =
      Drawn([](cv::Mat& m, cv::Scalar ink) { cv::ellipse(m, kDrawnCentre, {60, 60}, 0, 0, 200, ink, cv::FILLED); });
  const Rim rim = FindRim(picture, {kCentre + cv::Point2f(0, 5), 15, 15}, 60);
  EXPECT_LT(cv::norm(rim.ellipse.centre - kCentre), 1.5);
  EXPECT_NEAR(rim.support, 0.55, 0.12);
}

TEST(FindRim, GivesLessSupportToASquareAndNoneToAWall) {
  const ColourPlanes square =
      Drawn([](cv::Mat& m, cv::Scalar ink) { cv::rectangle(m, {180, 170, 120, 120}, ink, cv::FILLED); });
  EXPECT_LT(FindRim(square, {kCentre, 17, 17}, 60).support, 0.7);
  EXPECT_EQ(FindRim(square, {{2, 2}, 10, 10}, 60).support, 0);
}

}  // namespace
}  // namespace fovea
