#include "tests/reframe/scenes.h"

namespace fovea {
namespace {

TEST(PlannedCrop, HoldsBoundedFramesOfAnEndlessShot) {
  for (const double rate : {5.0, 240.0}) {
    Director planner = Cropper();
    CropScene scene = SceneWith({At(500)});
    size_t held = 0;
    for (int i = 0; i < 1000; ++i) {
      scene.seconds = i / rate;
      held += 1 - planner.Add(scene).size();
      ASSERT_LT(held, std::min<double>(Remit::kCropHeldFrames, planner.remit().most_held_seconds * rate + 2));
    }
    EXPECT_EQ(planner.Finish().size(), held);
  }
}

TEST(PlannedCrop, JumpsOnceWithinAGradualChangeThatIsMarkedAfterIt) {
  for (const int faint : {0, 20, 60}) {  // The contrast of frame 52, if any.
    Scenes scenes = Film(5, [](double t) { return std::vector{At(t < 2.5 ? 300 : 1600)}; });
    scenes[72].follows_cut = true;  // The change takes the frames from 50 to 70.
    scenes[72].change_seconds = 22 / 25.0F;
    if (faint > 0) scenes[52].contrast = faint;
    if (faint == 20) scenes[51] = {.seconds = scenes[51].seconds, .display_size = kFullHd, .contrast = 0};
    const Windows windows = Planned(scenes, Cropper());
    const size_t jump = faint > 0 ? 52 : 65;
    EXPECT_TRUE(IsStill(windows, 0, jump) && IsStill(windows, jump, windows.size())) << faint;
    EXPECT_TRUE(Holds(windows.front(), At(300).face()) && Holds(windows.back(), At(1600).face())) << faint;
  }
}

TEST(PlannedCrop, SettlesAShotWhenTheNextBegins) {
  Director planner = Cropper();
  Scenes scenes = Film(2, [](double) { return std::vector{At(500)}; });
  scenes.back().follows_cut = true;
  for (size_t i = 0; i < 49; ++i) EXPECT_TRUE(planner.Add(scenes[i]).empty());
  EXPECT_EQ(planner.Add(scenes.back()).size(), 49);
}

TEST(PlannedCrop, GivesEmptyWindowsForFramesWithoutAPicture) {
  Director planner = Cropper(1);
  Windows windows;
  for (int i = 0; i < 1200; ++i) {
    const auto scene = i == 400 || i == 402 ? std::optional(SceneWith({At(500)}, i)) : std::nullopt;
    std::ranges::transform(planner.Add(scene), std::back_inserter(windows), WindowOf);
  }
  std::ranges::transform(planner.Finish(), std::back_inserter(windows), WindowOf);
  ASSERT_EQ(windows.size(), 1200);
  for (int i = 0; i < 1200; ++i) ASSERT_EQ(windows[i].empty(), i != 400 && i != 402) << i;
}

TEST(PlannedCrop, FramesABlankOpeningWithTheShotThatFollows) {
  Scenes scenes = Film(3, [](double) { return std::vector{At(1500)}; });
  for (CropScene& scene : scenes) {
    scene.bars = {.found = {0, 140, 0, 140}, .possible = {0, 140}};
    if (scene.seconds < 1) scene = {.seconds = scene.seconds, .display_size = kFullHd};
  }
  scenes[25].follows_cut = true;
  const Windows windows = Planned(scenes, Cropper());
  EXPECT_TRUE(IsStill(windows, 0, windows.size()));
  EXPECT_EQ(windows[0].height, 800);
}

TEST(PlannedCrop, LetsABystanderWalkThroughTheEdges) {
  const Scenes scenes = Film(12, [](double t) { return std::vector{At(960), At(200 + 130 * t, 0.02F)}; });
  EXPECT_TRUE(IsStill(Planned(scenes, Cropper()), 0, scenes.size()));
}

TEST(PlannedCrop, PansToWhoeverTalksAndNeverCuts) {
  const Scenes scenes = Film(16, [](double t) {
    return std::vector{Person{{400, 400}, 1, 160, t < 8 ? 0.9F : 0}, Person{{1500, 400}, 1, 160, t < 8 ? 0 : 0.9F}};
  });
  const Windows windows = Planned(scenes, Cropper());
  ExpectSmooth(windows);
  EXPECT_TRUE(Holds(windows[25 * 5], scenes[0].faces[0].box));
  EXPECT_TRUE(Holds(windows[25 * 11], scenes[0].faces[1].box));
}

TEST(CropStill, KeepsAHeadThoughMoreGazeGoesElsewhere) {
  const Person head = At(300, 0.3F), poster{{1400, 500}, 1, 0};
  EXPECT_TRUE(Holds(WindowOf(DirectStill(SceneWith({head, poster}), Remit::OfCrop(kPortraitAspect))), head.face()));
}

TEST(CropStill, CentresASubjectAndAFaceThatCannotFit) {
  for (const float side : {0.0F, 160.0F, 800.0F}) {
    const cv::Rect window = WindowOf(DirectStill(SceneWith({{{1300, 500}, 1, side}}), Remit::OfCrop(kPortraitAspect)));
    EXPECT_NEAR(window.x + window.width / 2.0, 1300, 20) << side;
  }
}

}  // namespace
}  // namespace fovea
