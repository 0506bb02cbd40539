#include <gmock/gmock.h>

#include "tests/support/ball_gallery.h"
#include "tests/support/ball_tally.h"
#include "tests/support/footage.h"

namespace fovea {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class InTheGallery : public testing::TestWithParam<std::string> {};

TEST_P(InTheGallery, EachBallHasOneTrackThatStaysOnIt) {
  const std::vector<NamedBallScene> gallery = BallGallery(7);
  const BallScene& scene = std::ranges::find(gallery, GetParam(), &NamedBallScene::name)->scene;
  const BallTally tally = TallyFootage(BallFootage(scene), std::min(1.8, 70 / scene.frame_rate));
  EXPECT_GT(tally.share(), 0.85);
  EXPECT_LT(tally.error / tally.found, 0.2 * scene.throws.back().radius);
  EXPECT_EQ(tally.tracks.size(), scene.throws.size());
}

INSTANTIATE_TEST_SUITE_P(BallFinder, InTheGallery,
                         testing::Values("white", "black", "football", "small", "large", "blurred", "noisy",
                                         "photograph", "people", "occluded", "hand-held", "15fps", "120fps", "portrait",
                                         "three"));

TEST(BallFinder, FindsNoBallAmongPeopleOrInRealFootage) {
  EXPECT_THAT(TallyFootage(BallFootage({.clutter = 200, .walkers = 5, .sway = CameraSway()}), 2).tracks, IsEmpty());
  BallRun run;
  double seconds = 0;
  for (const cv::Mat3b& picture : DecodeWithFfmpeg(SamplePath("cockatoo.mp4"), {480, 270}, 80)) {
    EXPECT_THAT(run.Next(Picture::FromMat(picture), seconds += 0.05).balls, IsEmpty());
  }
}

TEST(BallFinder, DropsAShadowOnceItsBallShows) {
  const BallFootage footage({.throws = {{.paint = kYellowPlain, .from = {-50, 120}}}, .shadow = 0.35});
  BallRun run;
  BallTally tally;
  for (int frame = 0; frame < 50; ++frame) {
    const FoundBalls found = run.Next(footage, frame);
    if (frame > 12) tally.Add(found.balls, footage.TruthAt(footage.SecondsOf(frame)));
  }
  EXPECT_EQ(tally.share(), 1);
}

TEST(BallFinder, KeepsTwoLikeBallsApartWhenTheyCross) {
  const BallThrow left{.paint = kYellowPlain, .from = {-10, 200}, .velocity = {240, -500}, .radius = 9};
  const BallThrow right{.paint = kYellowPlain, .from = {330, 205}, .velocity = {-240, -500}, .radius = 9};
  const BallTally tally = TallyFootage(BallFootage({.size = {320, 240}, .throws = {left, right}}), 1.2);
  EXPECT_EQ(tally.tracks.size(), 2);
  EXPECT_GT(tally.share(), 0.85);
}

TEST(BallFinder, TakesARollingBallButNotADriftingOne) {
  const auto tracks = [](double speed) {
    return TallyFootage(BallFootage({.gravity = 0, .throws = {{.from = {-15, 310}, .velocity = {speed, 0}}}}), 1.5)
        .tracks.size();
  };
  EXPECT_EQ(tracks(180), 1);
  EXPECT_EQ(tracks(40), 0);
}

TEST(BallFinder, ReportsAHiddenBallWhereItIs) {
  const BallFootage footage({.throws = {{.from = {-20, 250}, .velocity = {300, -600}}}, .occluder = {190, 0, 70, 300}});
  BallRun run;
  int hidden = 0;
  for (int frame = 0; frame < 36; ++frame) {
    const FoundBalls found = run.Next(footage, frame);
    if (frame < 10) continue;
    ASSERT_EQ(found.balls.size(), 1) << frame;
    EXPECT_EQ(found.balls[0].track, 1);
    EXPECT_LT(cv::norm(found.balls[0].centre - footage.TruthAt(footage.SecondsOf(frame))[0].centre), 18) << frame;
    hidden += found.balls[0].seen ? 0 : 1;
  }
  EXPECT_GE(hidden, 4);
}

TEST(BallFinder, KnowsABallAgainThatComesDownFromAboveThePicture) {
  const BallFootage lob({.size = {480, 240}, .throws = {{.from = {-10, 230}, .velocity = {220, -800}, .radius = 8}}});
  const BallTally tally = TallyFootage(lob, 1.7);
  EXPECT_EQ(tally.tracks.size(), 1);
  EXPECT_GE(tally.found, tally.labelled - 2);
}

TEST(BallFinder, EndsATrackThatLeavesAndNeverRepeatsItsNumber) {
  const BallFootage footage(
      {.size = {320, 240}, .throws = {{.velocity = {500, -200}}, {.start = 1.5, .velocity = {500, -200}}}});
  const BallFootage other({.size = {240, 320}, .throws = {{}}});
  BallRun run;
  std::vector<int64_t> begun, ended;
  for (int frame = 0; frame < 75; ++frame) {
    const FoundBalls found =
        frame < 60 ? run.Next(footage, frame) : run.Next(Picture::FromMat(other.Render(frame - 60)), frame / 30.0);
    EXPECT_EQ(found.new_scene, frame == 0 || frame == 60);
    for (const FoundBall& ball : found.balls) {
      if (!ball.earlier_positions.empty()) begun.push_back(ball.track);
    }
    ended.insert(ended.end(), found.ended.begin(), found.ended.end());
  }
  EXPECT_THAT(begun, ElementsAre(1, 2, 3));
  EXPECT_THAT(ended, ElementsAre(1));
}

TEST(BallFinder, LooksAsCloselyAsTheSmallestBallNeeds) {
  const BallFootage footage(
      {.size = {1408, 200}, .throws = {{.paint = kYellowPlain, .from = {-5, 60}, .radius = 2.6}}});
  EXPECT_EQ(BallFinderOptions().detail(), Detail::k704);
  EXPECT_EQ(BallFinderOptions{.smallest = 0.0035}.detail(), Detail::k1408);
  EXPECT_GT(TallyFootage(footage, 0.7, {.smallest = 0.0035}).share(), 0.6);
  EXPECT_THAT(TallyFootage(footage, 0.7, {.smallest = 0.02}).tracks, IsEmpty());
  for (const double bad : {0.0, 0.3, std::nan("")}) EXPECT_FALSE(BallFinderOptions{bad}.Validate().ok());
}

TEST(BallFinder, TakesNoiseOfAnyShapeAtAnyFrameRate) {
  cv::RNG random(1);
  BallRun run;
  double seconds = 0;
  for (const cv::Size size : {cv::Size(1, 1), {2, 3}, {3000, 2}, {2, 3000}, {65, 33}}) {
    for (const double step : {1e-6, 0.03, 0.03, 0.9, 1e6, -5.0}) {
      cv::Mat3b picture(size);
      random.fill(picture, cv::RNG::UNIFORM, 0, 256);
      EXPECT_THAT(run.Next(Picture::FromMat(picture), seconds += step).balls, IsEmpty());
    }
  }
}

TEST(BallFinder, TellsLooksApartWhateverTheSpinBlurAndLight) {
  const std::pair<BallPaint, std::string> kLooks[] = {
      {kRedDotted, "red dotted"}, {kBlueStriped, "blue striped"}, {kYellowPlain, "yellow plain"}};
  for (const auto& [paint, words] : kLooks) {
    std::vector<BallLook> looks;
    for (const auto& [spin, exposure, light] : {std::tuple(0.0, 0.001, 1.0), {14.0, 0.01, 0.65}}) {
      const BallFootage footage({.size = {320, 360}, .throws = {{.paint = paint, .spin = spin}}, .exposure = exposure});
      BallRun run;
      FoundBalls found;
      for (int frame = 0; frame < 22; ++frame)
        found = run.Next(Picture::FromMat(footage.Render(frame) * light), frame / 30.0);
      ASSERT_EQ(found.balls.size(), 1);
      EXPECT_EQ(Describe(looks.emplace_back(found.balls[0].look.value())), words);
    }
    EXPECT_LT(LookDistance(looks[0], looks[1]), 1) << words;
  }
}

}  // namespace
}  // namespace fovea
