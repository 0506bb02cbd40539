// What planned and live crops have in common.
#include <random>

#include "tests/reframe/scenes.h"

namespace fovea {
namespace {

class CameraOperator : public testing::TestWithParam<bool> {
 protected:
  static bool live() { return GetParam(); }

  static Windows Crop(const Scenes& scenes, double aspect = kPortraitAspect, std::optional<cv::Rect> start = {}) {
    Director planner = Cropper(aspect);
    LiveDirector cropper(Remit::OfCrop(aspect));
    if (start) planner.StartFrom(*start);
    if (start) cropper.StartFrom(*start);
    return live() ? Followed(scenes, cropper) : Planned(scenes, planner);
  }
};

INSTANTIATE_TEST_SUITE_P(, CameraOperator, testing::Bool(),
                         [](const auto& info) { return info.param ? "Live" : "Planned"; });

TEST_P(CameraOperator, StandsExactlyStillForASubjectThatSways) {
  const Scenes scenes = Film(20, [](double t) { return std::vector{At(1400 + 40 * std::sin(3 * t))}; });
  const Windows windows = Crop(scenes);
  EXPECT_TRUE(IsStill(windows, 0, windows.size()));
  EXPECT_NEAR(windows[0].x + windows[0].width / 2.0, 1400, 100);
}

TEST_P(CameraOperator, FollowsAWalkSmoothlyWithoutTurningBackAndComesToRest) {
  for (const double rate : {12.0, 25.0, 60.0}) {
    const Scenes scenes =
        Film(14, [](double t) { return std::vector{At(350 + 200 * std::clamp(t - 3, 0.0, 6.0))}; }, rate);
    const Windows windows = Crop(scenes);
    ExpectSmooth(windows, rate);
    EXPECT_TRUE(std::ranges::is_sorted(windows, {}, &cv::Rect::x));
    EXPECT_TRUE(IsStill(windows, 0, static_cast<size_t>(2 * rate)));
    EXPECT_TRUE(IsStill(windows, static_cast<size_t>(12 * rate), windows.size()));
    int sliced = 0;
    for (size_t i = 0; i < windows.size(); ++i) sliced += Holds(windows[i], scenes[i].faces[0].box) ? 0 : 1;
    EXPECT_LE(sliced, live() ? rate : 0);
  }
}

TEST_P(CameraOperator, ChoosesOneOfTwoFarApartPeopleAndIgnoresBriefGazeShifts) {
  const Scenes scenes =
      Film(10, [](double t) { return std::vector{At(400, std::fmod(t, 2) > 1.7 ? 3 : 0.9F), At(1500)}; });
  const Windows windows = Crop(scenes);
  EXPECT_TRUE(IsStill(windows, 0, windows.size()));
  EXPECT_TRUE(Holds(windows[0], scenes[0].faces[0].box) || Holds(windows[0], scenes[0].faces[1].box)) << windows[0];
}

TEST_P(CameraOperator, OpensOnAPersonThoughTheGapDrawsSomeGaze) {
  const Scenes scenes = Film(1, [](double) { return std::vector{At(300), Person{{960, 540}, 0.6F, 0}, At(1620)}; });
  const cv::Rect first = Crop(scenes).front();
  EXPECT_TRUE(Holds(first, scenes[0].faces[0].box) || Holds(first, scenes[0].faces[1].box)) << first;
}

TEST_P(CameraOperator, PansToWhoeverTakesOver) {
  const Scenes scenes = Film(16, [](double t) { return std::vector{At(400, t < 8 ? 5 : 0.2F), At(1500)}; });
  const Windows windows = Crop(scenes);
  ExpectSmooth(windows);
  EXPECT_TRUE(Holds(windows[25 * 6], scenes[0].faces[0].box));
  EXPECT_TRUE(Holds(windows[25 * 12], scenes[0].faces[1].box));
}

TEST_P(CameraOperator, TakesAFaceWholeOrLeavesItOut) {
  for (int apart = 300; apart <= 700; apart += 20) {
    const Scenes scenes = Film(4, [&](double) { return std::vector{At(700), At(700 + apart, 0.3F)}; });
    const cv::Rect window = Crop(scenes).back();
    const cv::Rect2f other = scenes[0].faces[1].box;
    const float shown = (other & cv::Rect2f(window)).width / other.width;
    EXPECT_TRUE(Holds(window, scenes[0].faces[0].box)) << apart;
    EXPECT_TRUE(shown < 0.1 || shown > 0.9) << apart << ' ' << shown;
  }
}

TEST_P(CameraOperator, NeverSettlesForTwoHalfFaces) {
  for (int apart = 500; apart <= 640; apart += 20) {
    const Scenes scenes = Film(4, [&](double) { return std::vector{At(960 - apart / 2.0), At(960 + apart / 2.0)}; });
    const cv::Rect window = Crop(scenes).back();
    EXPECT_TRUE(Holds(window, scenes[0].faces[0].box) || Holds(window, scenes[0].faces[1].box)) << apart;
  }
}

TEST_P(CameraOperator, JumpsAtACut) {
  Scenes scenes = Film(4, [](double t) { return std::vector{At(t < 2 ? 300 : 1600)}; });
  scenes[50].follows_cut = true;
  const Windows windows = Crop(scenes);
  EXPECT_TRUE(IsStill(windows, 0, 50) && IsStill(windows, 50, 100));
  for (const size_t i : {49, 50}) EXPECT_TRUE(Holds(windows[i], scenes[i].faces[0].box));
}

TEST_P(CameraOperator, MovesAWideWindowUpAndDown) {
  const Scenes scenes = Film(12, [](double t) { return std::vector{Person{{900, t < 6 ? 150.0F : 900.0F}}}; });
  const Windows windows = Crop(scenes, 4);
  for (const cv::Rect& window : windows) ASSERT_EQ(window, cv::Rect(0, window.y, 1920, 480));
  EXPECT_TRUE(Holds(windows.front(), scenes.front().faces[0].box) && Holds(windows.back(), scenes.back().faces[0].box));
}

TEST_P(CameraOperator, KeepsItsSizeInsideBarsThroughSubtitlesAndADarkShot) {
  Scenes scenes = Film(12, [](double) { return std::vector{At(900)}; });
  for (size_t i = 0; i < scenes.size(); ++i) {
    const bool hidden = i % 50 >= 20 || i >= 200;
    scenes[i].bars = {.found = hidden ? Bars() : Bars{0, 140, 0, 140},
                      .possible = {0, i >= 200 ? 400 : 140 + static_cast<int>(i % 3)}};
  }
  scenes[200].follows_cut = true;
  for (const cv::Rect& window : Crop(scenes)) ASSERT_EQ(window, cv::Rect(window.x, 140, 450, 800));
}

TEST_P(CameraOperator, GrowsWhenAShotHasNoBars) {
  Scenes scenes = Film(2, [](double) { return std::vector{At(900)}; });
  for (size_t i = 0; i < 25; ++i) scenes[i].bars = {.found = {0, 140, 0, 140}, .possible = {0, 140}};
  scenes[25].follows_cut = true;
  const Windows windows = Crop(scenes);
  EXPECT_EQ(windows[24].height, 800);
  EXPECT_EQ(windows[25].height, 1056);
}

TEST_P(CameraOperator, StaysInsideUnequalBarsButPassesAnEdgeThatMoves) {
  Scenes scenes = Film(2, [](double) { return std::vector{At(100)}; });
  for (CropScene& scene : scenes) scene.bars = {.found = {90, 200, 0, 80}, .possible = {90, 200}};
  for (const cv::Rect& window : Crop(scenes)) ASSERT_EQ(window, cv::Rect(90, 200, 450, 800));
  for (int i = 0; i < 50; ++i) scenes[i].bars = {.found = {0, 8 * i, 0, 0}, .possible = {0, 8 * i}};
  EXPECT_EQ(Crop(scenes).back().height, 1056);
}

TEST_P(CameraOperator, ComesOutOfASlowFadeOnOneOfTwoPeople) {
  for (const double black : {0.0, 3.0}) {  // At the start, and after another picture.
    // Nobody can be made out in the first third of the fade, when the density lies in the middle.
    Scenes scenes = Film(black + 9, [&](double t) {
      if (t < black) return std::vector{At(960)};
      return t < black + 2 ? std::vector{Person{{960, 540}, 1, 0}} : std::vector{At(300, 0.8F), At(1600)};
    });
    for (CropScene& scene : scenes) {
      if (scene.seconds >= black) scene.contrast = std::min(static_cast<int>(40 * (scene.seconds - black)), 240);
      if (scene.contrast < 4) scene = {.seconds = scene.seconds, .display_size = kFullHd, .contrast = 0};
    }
    const Windows windows = Crop(scenes);
    EXPECT_TRUE(IsStill(windows, static_cast<size_t>(25 * (black + (live() ? 2.1 : 0.2))), windows.size())) << black;
    EXPECT_TRUE(Holds(windows.back(), At(1600).face())) << black;
  }
}

TEST_P(CameraOperator, TakesItsSizeInsideBarsWhileAFadeIsDim) {
  Scenes scenes = Film(4, [](double) { return std::vector{At(900)}; });
  for (CropScene& scene : scenes) {
    scene.contrast = std::min(5 + static_cast<int>(150 * scene.seconds), 240);
    scene.bars = scene.contrast < 40 ? BarDetection{.possible = kFullHd / 2} : BarDetection{{0, 140, 0, 140}, {0, 140}};
  }
  const Windows windows = Crop(scenes);
  EXPECT_TRUE(IsStill(windows, 6, windows.size()));
  EXPECT_EQ(windows.back().height, 800);
}

TEST_P(CameraOperator, NeverJumpsInAPictureThatStaysDim) {
  Scenes scenes = Film(8, [](double t) { return std::vector{At(t < 3 ? 300 : 1600)}; });
  for (CropScene& scene : scenes) scene.contrast = 25;
  const Windows windows = Crop(scenes);
  ExpectSmooth(windows);
  EXPECT_TRUE(Holds(windows.back(), At(1600).face()));
}

TEST_P(CameraOperator, HoldsThroughBlankFramesAndCentresWithNothingElse) {
  Scenes scenes = Film(6, [](double) { return std::vector{At(300)}; });
  const auto blank = [](CropScene& scene) { scene = {.seconds = scene.seconds, .display_size = kFullHd}; };
  std::for_each(scenes.begin() + 50, scenes.end(), blank);
  EXPECT_TRUE(IsStill(Crop(scenes), 0, scenes.size()));
  std::ranges::for_each(scenes, blank);
  for (const cv::Rect& window : Crop(scenes)) ASSERT_NEAR(window.x + window.width / 2.0, 960, 1);
}

TEST_P(CameraOperator, GoesOnFromAWindowThatIsHandedOver) {
  const Scenes scenes = Film(6, [](double) { return std::vector{At(1500)}; });
  const Windows windows = Crop(scenes, kPortraitAspect, cv::Rect(200, 12, 594, 1056));
  EXPECT_NEAR(windows.front().x, 200, 6);
  ExpectSmooth(windows);
  EXPECT_TRUE(Holds(windows.back(), scenes[0].faces[0].box));
}

TEST_P(CameraOperator, StaysSmoothWhenTheSubjectLeapsAbout) {
  std::mt19937 random(5);
  double x = 0;
  const Windows windows = Crop(Film(45, [&](double) {
    if (random() % 40 == 0) x = static_cast<double>(random() % 3) * 960;
    return std::vector{At(x)};
  }));
  ExpectSmooth(windows);
  EXPECT_FALSE(IsStill(windows, 0, windows.size()));
}

TEST_P(CameraOperator, TakesAnyTimesAndSizes) {
  std::mt19937 random(7);
  Scenes scenes(600, SceneWith({At(30)}));
  double seconds = 0;
  cv::Size size = kFullHd;
  for (CropScene& scene : scenes) {
    scene.seconds = seconds += std::array{0.0, 1e-6, 0.04, 0.04, 3.0, 1e9}[random() % 6];
    if (random() % 50 == 0) size = cv::Size(1 << random() % 13, 1 << random() % 13);
    scene.display_size = size;
    scene.follows_cut = random() % 100 == 0;
  }
  for (size_t i = 0; const cv::Rect& window : Crop(scenes)) {
    ASSERT_FALSE(window.empty());
    ASSERT_EQ(window & cv::Rect({}, scenes[i++].display_size), window);
  }
}

}  // namespace
}  // namespace fovea
