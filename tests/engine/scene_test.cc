#include "src/payload/scene.h"

#include "fovea/analyzer.h"
#include "src/reframe/plan_maker.h"
#include "tests/support/portraits.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

// A face camera in the corner of a wall, along which a red ball rolls.
cv::Mat3b GameFrame(int frame) {
  cv::Mat3b picture = PlainWall({704, 400});
  picture(cv::Rect(0, 200, 260, 200)) = cv::Vec3b(70, 50, 40);
  PastePortrait(picture, {70, 240}, 120);
  cv::circle(picture, {330 + 10 * frame, 120}, 16, {20, 20, 220}, cv::FILLED);
  return picture;
}

std::vector<CropScene> ScenesOfGame(const std::vector<Subject>& follow) {
  Analyzer analyzer = Analyzer::Create({.analyses = {"scene"}, .threads = 1, .scene = {follow}}).value();
  std::vector<CropScene> scenes;
  for (int frame = 0; frame < 12; ++frame) {
    const Timestamp time = frame * std::chrono::milliseconds(40);
    scenes.push_back(*analyzer.Analyze(Picture::FromMat(GameFrame(frame)), time).value().crop_scene);
  }
  return scenes;
}

TEST(SceneAnalysis, FindsAFaceCameraAndFollowsAPointFromItsTimeOn) {
  const std::vector<CropScene> scenes = ScenesOfGame({PointAtTime{{360, 120}, 0.12}});
  for (int frame = 0; frame < 12; ++frame) {
    const CropScene& scene = scenes[frame];
    ASSERT_EQ(scene.faces.size(), 1);
    EXPECT_GT(BoxOverlap(scene.faces[0].panel, {0, 200, 260, 200}), 0.95);
    EXPECT_FALSE(scene.faces[0].followed);
    ASSERT_EQ(scene.followed.empty(), frame < 3);
    if (frame < 3) continue;
    const cv::Point2f middle = (scene.followed[0].tl() + scene.followed[0].br()) / 2;
    EXPECT_LT(cv::norm(middle - cv::Point2f(cv::Point(330 + 10 * frame, 120))), 6) << frame;
  }
}

TEST(SceneAnalysis, FollowsAFaceByItsIdOrByAPointOnIt) {
  for (const Subject& subject : {Subject(1U), Subject(PointAtTime{{130, 300}, 0})}) {
    const CropScene last = ScenesOfGame({subject}).back();
    EXPECT_TRUE(last.faces.at(0).followed && last.followed.empty());
  }
}

TEST(SceneAnalysis, FollowsThePointsOfOneFrameTogetherUntilALaterOneTakesOver) {
  const auto scenes =
      ScenesOfGame({PointAtTime{{330, 120}, 0}, PointAtTime{{600, 300}, 0}, PointAtTime{{130, 300}, 0.2}});
  EXPECT_EQ(scenes[4].followed.size(), 2);
  EXPECT_TRUE(scenes[5].followed.empty() && scenes[5].faces.at(0).followed);
}

TEST(SceneAnalysis, RefusesWhatIsNoSubject) {
  const auto status = [](const std::vector<Subject>& follow) {
    return AnalyzerOptions{.analyses = {"scene"}, .scene = {follow}}.Validate();
  };
  EXPECT_THAT(status({0U}), StatusIs(absl::StatusCode::kInvalidArgument, "scene.follow"));
  EXPECT_THAT(status({PointAtTime{{5, 5}, NAN}}), StatusIs(absl::StatusCode::kInvalidArgument, "scene.follow"));
  EXPECT_THAT(status(std::vector<Subject>(5, PointAtTime())), StatusIs(absl::StatusCode::kInvalidArgument, "one time"));
  EXPECT_THAT(status(std::vector<Subject>(65, 1U)), StatusIs(absl::StatusCode::kInvalidArgument, "at most 64"));
}

TEST(SceneBytes, ComeBackAsTheyWentAndAreRefusedWhenCutShort) {
  const CropScene scene = ScenesOfGame({PointAtTime{{330, 120}, 0}}).back();
  const std::string bytes = SerializeScene(scene);
  ASSERT_OK_AND_ASSIGN(const CropScene parsed, ParseScene(bytes));
  EXPECT_EQ(cv::norm(parsed.gaze, scene.gaze), 0);
  EXPECT_EQ(parsed.faces.at(0).panel, scene.faces[0].panel);
  EXPECT_EQ(SerializeScene(parsed), bytes);
  for (const size_t length : {size_t{0}, size_t{20}, bytes.size() / 2}) {
    EXPECT_THAT(ParseScene(bytes.substr(0, length)).status(), StatusIs(absl::StatusCode::kInvalidArgument, "scene"));
  }
}

TEST(SceneBytes, WithSpecksAndNoTimeBetweenThemGiveAValidPlan) {
  PlanMaker maker({});
  for (int frame = 0; frame < 4; ++frame) {
    CropScene scene = {.seconds = frame * 1e-300, .display_size = {640, 360}};
    scene.SetGaze(Map(9, 16, 1.0F));
    const cv::Rect2f speck(0, 0, 1e-38F, 1e-38F);
    scene.faces = {{.id = 1, .box = speck}, {.id = 2, .box = cv::Rect(100 * frame, 50, 80, 80), .panel = speck}};
    scene.followed = {speck};
    maker.Add(ParseScene(SerializeScene(scene)).value());
  }
  EXPECT_OK(maker.Finish().Validate());
}

TEST(SceneBytes, OfTheFullestSceneFitTheirLimit) {
  const cv::Rect2f box(1, 1, 1, 1);
  CropScene scene = {.display_size = {100'000, 100'000}, .bars = {{{9, 9, 9, 9}, {9, 9}}}};
  scene.SetGaze(Map(88, 88, 1.0F));
  scene.faces.assign(CropScene::kMaxFaces, {~0U, box, 1, 1, 1, box, true});
  scene.lines.assign(CropScene::kMaxLines, {~0U, box, 1, 1, 1});
  scene.balls.assign(CropScene::kMaxBalls, {~0U, box, box, 1});
  scene.figures.assign(CropScene::kMaxFigures, {box, 1, true});
  EXPECT_OK(ParseScene(SerializeScene(scene)).status());
  EXPECT_LE(sizeof(scene) + scene.gaze.total() + std::span(scene.faces).size_bytes() +
                std::span(scene.lines).size_bytes() + std::span(scene.balls).size_bytes() +
                std::span(scene.figures).size_bytes(),
            CropScene::kMaxBytes);
}

}  // namespace
}  // namespace fovea
