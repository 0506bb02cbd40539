#include "src/payload/face.h"
#include "tests/support/portraits.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

std::vector<Face> SpikingFaces(const cv::Mat3b& picture, const RankOrderModel& model = *FromProto(BuiltInRankOrder())) {
  return RankOrderDetector(model).Detect(picture, {.min_score = 0.25});
}

cv::Mat1b GrayPortrait() {
  cv::Mat1b gray;
  cv::cvtColor(Portrait(), gray, cv::COLOR_BGR2GRAY);
  return gray;
}

TEST(RankOrder, FindsFacesOfAnySizeAlsoWhereTilesMeet) {
  cv::Mat3b picture = PlainWall({600, 400});
  const std::vector<Face> truths = {PastePortrait(picture, {272, 172}, 56), PastePortrait(picture, {20, 20}, 90),
                                    PastePortrait(picture, {340, 100}, 250)};
  const std::vector<Face> found = SpikingFaces(picture);
  EXPECT_EQ(found.size(), truths.size());
  for (const Face& truth : truths) {
    EXPECT_TRUE(std::ranges::any_of(found, [&](const Face& face) { return IsSameFace(face, truth); })) << truth.box;
  }
}

TEST(RankOrder, CaresForTheOrderOfContrastsAndNotForTheirSize) {
  const std::vector<Face> found = SpikingFaces(Portrait() * 0.25);
  ASSERT_EQ(found.size(), 1);
  EXPECT_TRUE(IsSameFace(found[0], kPortraitFace));
  EXPECT_THAT(SpikingFaces(cv::Scalar::all(255) - Portrait()), testing::IsEmpty());
}

TEST(RankOrder, FindsNothingInBlankOrTinyPictures) {
  for (const cv::Size size : {cv::Size(1, 1), {2000, 1}, {18, 700}, {100, 100}}) {
    EXPECT_THAT(SpikingFaces(PlainWall(size)), testing::IsEmpty());
    EXPECT_EQ(RankOrderDetector(*FromProto(BuiltInRankOrder())).Explain(PlainWall(size), nullptr).size(), 15);
  }
}

TEST(RankOrderTrainer, LearnsWhatItIsShown) {
  // A negative, which the built-in model rejects.
  RankOrderTrainer trainer, total;
  ASSERT_OK(trainer.Add(255 - GrayPortrait(), kPortraitFace));
  total.Merge(trainer);
  ASSERT_OK_AND_ASSIGN(const RankOrderModel model, total.Finish());
  const std::vector<Face> found = SpikingFaces(cv::Scalar::all(255) - Portrait(), model);
  ASSERT_EQ(found.size(), 1);
  EXPECT_TRUE(IsSameFace(found[0], kPortraitFace));
  EXPECT_THAT(SpikingFaces(Portrait(), model), testing::IsEmpty());
}

TEST(RankOrderTrainer, RefusesLabelsThatAreNoFace) {
  RankOrderTrainer trainer;
  const auto add = [&](auto change) {
    Face face = kPortraitFace;
    change(face);
    return trainer.Add(GrayPortrait(), face);
  };
  constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;
  EXPECT_THAT(add([](Face& face) { face.mouth.x = NAN; }), StatusIs(kInvalid, "off the picture"));
  EXPECT_THAT(add([](Face& face) { std::swap(face.left_eye, face.right_eye); }), StatusIs(kInvalid, "left means left"));
  EXPECT_THAT(add([](Face& face) { face.mouth.y = 5; }), StatusIs(kInvalid, "upright"));
  EXPECT_THAT(add([](Face& face) { face.box.width = 1e9; }), StatusIs(kInvalid, "box"));
  EXPECT_THAT(add([](Face& face) { face = MoveFace(face, {0.05F, 0.05F}); }), StatusIs(kInvalid, "apart"));
  EXPECT_THAT(trainer.Finish(), StatusIs(absl::StatusCode::kFailedPrecondition, "no face"));
  ASSERT_OK(trainer.Add(cv::Mat1b(160, 160, 99), kPortraitFace));
  EXPECT_THAT(trainer.Finish(), StatusIs(absl::StatusCode::kFailedPrecondition, "no pattern"));
}

TEST(RankOrderModel, IsCheckedOnTheWayIn) {
  using Proto = v1::RankOrderModel;
  const std::vector<void (*)(Proto&)> damages = {
      [](Proto& model) { model.mutable_features()->RemoveLast(); },
      [](Proto& model) { model.mutable_features(1)->add_weights(0); },
      [](Proto& model) { model.mutable_features(2)->set_weights(7, 1 << 16); },
      [](Proto& model) { model.mutable_features(0)->set_x(NAN); },
      [](Proto& model) { model.set_w(0); },
      [](Proto& model) { model.set_y(INFINITY); }};
  for (const auto damage : damages) {
    Proto model = BuiltInRankOrder();
    damage(model);
    EXPECT_THAT(FromProto(model), StatusIs(absl::StatusCode::kInvalidArgument, ""));
  }
}

}  // namespace
}  // namespace fovea
