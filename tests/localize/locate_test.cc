#include "fovea/localize/locate.h"

#include "tests/support/status_matchers.h"
#include "tests/support/warps.h"

namespace fovea {
namespace {

RememberedPoint OnAstronaut(cv::Point2f position) { return Memorize(Scene(Astronaut()), position).value(); }

void ExpectAllFound(const cv::Mat1b& target, const KnownWarp& warp, double pixels, const LocateOptions& options = {}) {
  const Scene scene(target);
  for (const cv::Point2f position : kAstronautPoints) {
    const Match match = Locate(OnAstronaut(position), scene, options);
    EXPECT_TRUE(match.found) << position << match.confidence;
    EXPECT_LT(cv::norm(match.position - warp(position)), pixels) << position;
  }
}

TEST(Locate, BothMethodsReachAFractionOfAPixel) {
  const KnownWarp warp{.shift = {16.4, -31.6}};
  ExpectAllFound(warp(Astronaut()), warp, 0.15);
  ExpectAllFound(warp(Astronaut()), warp, 0.4, {.method = LocateMethod::kPaper});
}

TEST(Locate, CopesWithTurnsZoomAndSlant) {
  for (const KnownWarp& warp : {KnownWarp{.degrees = 137}, KnownWarp{.degrees = -60, .zoom = 0.27},
                                KnownWarp{.zoom = 1.4}, KnownWarp{.degrees = 25, .squeeze = 0.5}}) {
    ExpectAllFound(warp(Astronaut()), warp, 1);
  }
}

TEST(Locate, CopesWithBlurDarknessAndNoise) {
  const KnownWarp warp{.degrees = 3, .shift = {9, 5}};
  const cv::Mat1b warped = warp(Astronaut());
  cv::Mat1b blurred;
  cv::GaussianBlur(warped, blurred, {}, 3);
  cv::Mat1f noise(warped.size());
  cv::RNG(1).fill(noise, cv::RNG::NORMAL, 0, 12);
  for (const cv::Mat& target : {cv::Mat(blurred), cv::Mat(warped / 6), cv::Mat(cv::Mat1f(warped) + noise)}) {
    ExpectAllFound(target, warp, 2);
  }
}

TEST(Locate, ReportsTheLocalWarp) {
  const KnownWarp warp{.degrees = 40, .zoom = 0.8, .squeeze = 0.7};
  const Match match = Locate(OnAstronaut(kAstronautPoints[2]), Scene(warp(Astronaut())));
  EXPECT_LT(cv::norm(cv::Matx22d(match.warp) - warp.matrix().get_minor<2, 2>(0, 0)), 0.05);
}

TEST(Locate, FindsAThingThatMovedAgainstItsBackground) {
  cv::Mat1b target = GraySample("chelsea.png", {512, 340});
  Astronaut()(cv::Rect(135, 325, 60, 60)).copyTo(target(cv::Rect(400, 50, 60, 60)));
  const Match match = Locate(OnAstronaut({165, 355}), Scene(target));
  EXPECT_TRUE(match.found);
  EXPECT_LT(cv::norm(match.position - cv::Point2f(430, 80)), 0.5);
}

TEST(Locate, AHiddenPointIsNotFoundThoughItsSurroundingsAre) {
  const cv::Mat1b cover = GraySample("chelsea.png", {256, 170})(cv::Rect(80, 50, 36, 36));
  for (const cv::Point2f position : kAstronautPoints) {
    cv::Mat1b target = Astronaut().clone();
    cover.copyTo(target(cv::Rect(cv::Point(position) - cv::Point(18, 18), cover.size())));
    const Match match = Locate(OnAstronaut(position), Scene(target));
    EXPECT_FALSE(match.found) << position << match.position;
  }
}

TEST(Locate, APointUnderASmallCoverIsNotFound) {
  for (const int side : {20, 24}) {
    for (const cv::Point2f position : kAstronautPoints) {
      cv::Mat1b target = Astronaut().clone();
      target(cv::Rect(cv::Point(position) - cv::Point(side, side) / 2, cv::Size(side, side))) = 128;
      EXPECT_FALSE(Locate(OnAstronaut(position), Scene(target)).found) << position << " under " << side;
    }
  }
}

TEST(Locate, FindsAlmostNothingInAnUnrelatedPicture) {
  std::vector<cv::Point2f> corners;
  cv::goodFeaturesToTrack(Astronaut(), corners, 60, 0.01, 20);
  const Scene unrelated(GraySample("chelsea.png", {512, 340}));
  EXPECT_LE(std::ranges::count_if(corners, [&](cv::Point2f at) { return Locate(OnAstronaut(at), unrelated).found; }),
            3);
}

TEST(Locate, APointAloneGetsTheSameAnswerAsAfterOthers) {
  const cv::Mat1b target = KnownWarp{.degrees = 70, .zoom = 0.5, .squeeze = 0.6}(Astronaut());
  const Scene shared(target);
  for (const cv::Point2f position : kAstronautPoints) {
    const Match alone = Locate(OnAstronaut(position), Scene(target)), in_batch = Locate(OnAstronaut(position), shared);
    EXPECT_EQ(alone.position, in_batch.position);
    EXPECT_EQ(alone.confidence, in_batch.confidence);
  }
}

TEST(Locate, NearPrefersTheExpectedOfTwoCopiesAndSurvivesAWrongGuess) {
  cv::Mat1b twice;
  cv::hconcat(Astronaut(), Astronaut(), twice);
  const RememberedPoint point = OnAstronaut({165, 355});
  for (const cv::Point2f copy : {cv::Point2f(165, 355), cv::Point2f(677, 355)}) {
    EXPECT_LT(cv::norm(LocateNear(point, Scene(twice), copy + cv::Point2f(35, -20)).position - copy), 0.2);
  }
  EXPECT_LT(cv::norm(LocateNear(point, Scene(Astronaut()), {900, -50}).position - point.position()), 0.2);
}

TEST(Locate, TakesPicturesOfAnySize) {
  for (const cv::Size size : {cv::Size(1, 1), {704, 1}, {2, 90}, {33, 33}}) {
    cv::Mat1b noise(size);
    cv::RNG(1).fill(noise, cv::RNG::UNIFORM, 0, 256);
    const Scene scene(noise, std::make_shared<const LogPolarSensor>(size));
    ASSERT_OK_AND_ASSIGN(const RememberedPoint point, Memorize(scene, cv::Point2f(size.width - 0.6F, -0.5F)));
    for (const LocateMethod method : {LocateMethod::kVerified, LocateMethod::kPaper}) {
      EXPECT_FALSE(Locate(point, Scene(Astronaut()), {.method = method}).found);
      const Match match = LocateNear(point, scene, {0, 0}, {.method = method});
      EXPECT_TRUE(cv::checkRange(DistanceImage(point, scene, match, method), true, nullptr, 0, 1.001));
    }
  }
}

TEST(Memorize, FlagsBlankWallsAndBareEdgesAndRefusesPointsOutside) {
  cv::Mat1b wall(200, 200);
  cv::RNG(1).fill(wall, cv::RNG::NORMAL, 120, 2);
  wall(cv::Rect(100, 100, 100, 100)) += 80;
  const Scene scene(wall);
  EXPECT_TRUE(Memorize(scene, {40, 40})->blank());
  EXPECT_TRUE(Memorize(scene, {100, 160})->blank());
  EXPECT_FALSE(Memorize(scene, {100, 100})->blank());
  EXPECT_THAT(Memorize(scene, {200, 5}), StatusIs(absl::StatusCode::kInvalidArgument, "outside the 200x200 picture"));
  EXPECT_FALSE(Memorize(scene, {NAN, 5}).ok());
}

TEST(DistanceImage, IsBrightestAtThePointOnceSteeredAndScaled) {
  const KnownWarp warp{.degrees = 75, .zoom = 0.6};
  const Scene scene(warp(Astronaut()));
  const RememberedPoint point = OnAstronaut(kAstronautPoints[0]);
  const auto miss = [&](const Match& match) {
    cv::Point brightest;
    cv::minMaxLoc(DistanceImage(point, scene, match, LocateMethod::kVerified), nullptr, nullptr, nullptr, &brightest);
    return cv::norm(cv::Point2f(brightest) - warp(point.position()));
  };
  EXPECT_LT(miss(Locate(point, scene)), 2);
  EXPECT_GT(miss({}), 2);
}

}  // namespace
}  // namespace fovea
