#include "src/reframe/scene.h"
#include "tests/reframe/scenes.h"

namespace fovea {
namespace {

TEST(FavourTalkers, MovesGazeBetweenFacesAndLeavesTheRest) {
  const Person listener = At(300), talker = At(1600), toy{{960, 900}, 1, 0};
  CropScene scene = SceneWith({listener, talker, toy});
  const CropScene before = scene;
  FavourTalkers(std::vector<Talker>{{listener.face(), 0.05F}, {talker.face(), 0.9F}}, scene);
  const auto left = [](const CropScene& of) { return of.gaze_across[29]; };
  const auto middle = [](const CropScene& of) { return of.gaze_across[59] - of.gaze_across[29]; };
  EXPECT_LT(left(scene), left(before) / 2);
  EXPECT_NEAR(middle(scene), middle(before), 0.005);
  EXPECT_TRUE(std::ranges::is_sorted(scene.gaze_across));
  EXPECT_FLOAT_EQ(scene.gaze_across.back(), 1);
  EXPECT_TRUE(Holds(CropStill(scene, kPortraitAspect), talker.face()));
  // Side by side, they share their rows.
  for (size_t i = 0; i < scene.gaze_down.size(); ++i) EXPECT_NEAR(scene.gaze_down[i], before.gaze_down[i], 1e-4);
}

TEST(FavourTalkers, ChangesLittleIfNobodyTalksOrAllDo) {
  const Person one = At(300), other = At(1600);
  for (const auto& [first, second] : {std::pair(0.F, 0.F), {0.01F, 0.05F}, {1.F, 0.95F}}) {
    CropScene scene = SceneWith({one, other});
    const float left = scene.gaze_across[44];
    FavourTalkers(std::vector<Talker>{{one.face(), first}, {other.face(), second}}, scene);
    EXPECT_NEAR(scene.gaze_across[44], left, 0.02) << first;
  }
}

}  // namespace
}  // namespace fovea
