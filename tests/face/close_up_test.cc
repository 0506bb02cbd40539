#include "src/face/close_up.h"

#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>

namespace fovea {
namespace {

cv::Mat3b DrawnCloseUp(const CloseUp& close_up, const cv::Mat3b& picture) {
  const std::vector levels = {PyramidLevel::Of(picture, 1), PyramidLevel::Of(HalvedLevel(picture, 4), 4)};
  cv::Mat3b drawn(CloseUp::kSide, CloseUp::kSide, cv::Vec3b::all(9));
  close_up.Draw(levels, drawn);
  return drawn;
}

TEST(CloseUp, ShowsTheChinBelowAndFindsItAgainInThePicture) {
  const cv::Point2f middle(201, 155);
  for (const float width : {20.F, 50.F, 110.F, 260.F}) {
    for (const cv::Point2f down : {cv::Point2f(0, 1), {1, 0}, {-1, 0}, {0.6F, -0.8F}}) {
      const cv::Point chin = middle + 0.4F * width * down;
      cv::Mat3b picture(320, 401, cv::Vec3b());
      cv::circle(picture, chin, cvRound(width / 10), cv::Scalar::all(255), cv::FILLED);
      const CloseUp close_up({middle - cv::Point2f(width, width) / 2, cv::Size2f(width, width)}, 3 * down);

      cv::Mat1b gray;
      cv::extractChannel(DrawnCloseUp(close_up, picture), gray, 0);
      const cv::Moments moments = cv::moments(gray);
      const cv::Point2f seen = cv::Point2d(moments.m10, moments.m01) / moments.m00;
      const double zoom = CloseUp::kFaceWidth / width;  // The chin is drawn up to a pixel of the picture off.
      EXPECT_NEAR(seen.x + 0.5, CloseUp::kSide / 2.0, 0.2 + 1.5 * zoom) << width << down;
      EXPECT_NEAR(seen.y + 0.5, CloseUp::kSide / 2.0 + 0.4 * CloseUp::kFaceWidth, 0.2 + 1.5 * zoom) << width << down;
      EXPECT_LT(zoom * cv::norm(close_up.InPicture({.mouth = seen}).mouth - cv::Point2f(chin)), 0.15) << width << down;
    }
  }
}

TEST(CloseUp, IsBlackBeyondThePicture) {
  const cv::Mat3b white(64, 64, cv::Vec3b::all(255));
  const cv::Mat3b corner = DrawnCloseUp({{-20, -20, 40, 40}, {0, 1}}, white);
  EXPECT_EQ(corner(20, 20), cv::Vec3b());
  EXPECT_EQ(corner(60, 60), cv::Vec3b::all(255));
  EXPECT_EQ(cv::norm(DrawnCloseUp({{-200, 300, 40, 40}, {0, 0}}, white)), 0);
}

}  // namespace
}  // namespace fovea
