#include "src/motion/camera_motion.h"

#include <gtest/gtest.h>

#include "tests/support/warps.h"

namespace fovea {
namespace {

Frame FrameOf(const cv::Mat& pixels) { return Frame(Picture::FromMat(pixels), {}); }

// The worst miss at the corners of a picture that is cut from the astronaut at `crop`.
double WorstMiss(const Similarity& found, const KnownWarp& truth, cv::Rect crop) {
  double worst = 0;
  for (const cv::Point corner : {cv::Point(), {crop.width, 0}, {0, crop.height}, {crop.width, crop.height}}) {
    const cv::Point2d expected = truth(cv::Point2f(corner + crop.tl())) - cv::Point2f(crop.tl());
    worst = std::max(worst, cv::norm(found(corner) - expected));
  }
  return worst;
}

TEST(CameraMotion, RecoversKnownWarpsToAFractionOfAPixel) {
  for (const cv::Rect crop : {cv::Rect(40, 130, 432, 243), cv::Rect(140, 40, 243, 432)}) {
    for (const KnownWarp& warp : {KnownWarp{}, KnownWarp{.shift = {0.3, -0.4}}, KnownWarp{.shift = {-27.5, 12.2}},
                                  KnownWarp{.degrees = 1.5, .zoom = 1.02, .shift = {6, 3}}}) {
      const Frame earlier = FrameOf(Astronaut()(crop)), later = FrameOf(warp(Astronaut())(crop));
      const CameraMotion coarse = EstimateCameraMotion(earlier, later);
      EXPECT_LT(WorstMiss(coarse.background, warp, crop), 0.4) << warp.shift;
      EXPECT_GT(coarse.confidence, 0.7) << warp.shift;
      EXPECT_LT(WorstMiss(EstimateCameraMotion(earlier, later, MotionPrecision::kFine).background, warp, crop), 0.15)
          << warp.shift;
    }
  }
}

TEST(CameraMotion, IgnoresALargeMovingObjectAndAChangeOfBrightness) {
  const cv::Rect crop(40, 130, 432, 243);
  const KnownWarp warp{.shift = {5.5, -2.25}};
  const cv::Mat1b object = GraySample("chelsea.png", {170, 200});
  cv::Mat1b earlier = Astronaut()(crop).clone(), later = warp(Astronaut())(crop);
  object.copyTo(earlier(cv::Rect({130, 20}, object.size())));
  object.copyTo(later(cv::Rect({122, 26}, object.size())));
  const CameraMotion motion = EstimateCameraMotion(FrameOf(earlier), FrameOf(later + 10), MotionPrecision::kFine);
  EXPECT_LT(WorstMiss(motion.background, warp, crop), 0.2);
  EXPECT_LT(motion.confidence, 0.8);
}

TEST(CameraMotion, DoesNotFollowTheOnlyThingInFrontOfAPlainWall) {
  cv::Mat1b earlier(360, 640, 200), later = earlier.clone();
  cv::circle(earlier, {300, 150}, 50, 40, cv::FILLED, cv::LINE_AA);
  cv::circle(later, {310, 160}, 50, 40, cv::FILLED, cv::LINE_AA);
  const CameraMotion motion = EstimateCameraMotion(FrameOf(earlier), FrameOf(later));
  EXPECT_EQ(motion.confidence, 0);
  EXPECT_EQ(motion.background({300, 150}), cv::Point2d(300, 150));
}

TEST(CameraMotion, HasLittleConfidenceBetweenUnrelatedPicturesOfAnyShape) {
  for (const cv::Size size : {cv::Size(640, 360), {2000, 20}, {20, 2000}}) {
    const Frame earlier = FrameOf(GraySample("astronaut.png", size)), later = FrameOf(GraySample("chelsea.png", size));
    EXPECT_LT(EstimateCameraMotion(earlier, later, MotionPrecision::kFine).confidence, 0.5) << size;
  }
}

TEST(Similarity, InvertsComposesAndScalesToAView) {
  const Similarity a{{0, 2}, {3, 4}}, b{{1, 0}, {10, 0}};
  EXPECT_EQ(a({1, 0}), cv::Point2d(3, 6));
  EXPECT_EQ(a.Inverse()({3, 6}), cv::Point2d(1, 0));
  EXPECT_EQ(a.Then(b)({1, 0}), cv::Point2d(13, 6));
  // The half-size view's pixel (0, 0) is the point (0.5, 0.5), which goes to (2, 5).
  EXPECT_EQ(a.InView({50, 25}, {100, 50}) * cv::Vec3d(0, 0, 1), cv::Vec2d(0.75, 2.25));
}

}  // namespace
}  // namespace fovea
