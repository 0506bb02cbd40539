#include "src/payload/face.h"

#include "fovea/client/faces.h"
#include "tests/server/model_fixture.h"
#include "tests/support/portraits.h"

namespace fovea {
namespace {

class FaceServiceTest : public ModelServiceTest {
 protected:
  absl::StatusOr<std::unique_ptr<DetectStream>> OpenDetect(const std::string& text) const {
    v1::DetectRequest::Open open;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &open));
    return DetectStream::Open(connection(), open);
  }
};

std::vector<v1::Frame> DriftingPortrait(int count, std::vector<Face>& truths) {
  std::vector<v1::Frame> frames;
  for (int i = 0; i < count; ++i) {
    cv::Mat3b picture = PlainWall({240, 160});
    truths.push_back(PastePortrait(picture, {20 + 5 * i, 30}, 100));
    frames.push_back(FrameOf(picture, i));
  }
  return frames;
}

TEST_F(FaceServiceTest, DetectAndPredictFollowAFaceAlikeOnAnyNumberOfWorkers) {
  std::vector<Face> truths;
  const std::vector<v1::Frame> frames = DriftingPortrait(8, truths);
  ASSERT_OK_AND_ASSIGN(const auto detect, OpenDetect("options { model: 'rank-order' min_score: 0.25 }"));
  EXPECT_EQ(detect->info().long_side(), 704);
  EXPECT_THAT(detect->info().models(), testing::ElementsAre("rank-order@1"));
  const std::vector<v1::FrameFaces> answers = Exchange(*detect, frames);

  const TestServer other({}, /*workers=*/5);
  v1::PredictRequest::Open open;
  open.mutable_options()->mutable_model()->set_name("center");
  open.mutable_options()->add_analyses(v1::ANALYSIS_FACES);
  open.mutable_options()->mutable_faces()->set_model("rank-order");
  open.mutable_options()->mutable_faces()->set_min_score(0.25);
  const std::vector<v1::Prediction> predictions = Exchange(**PredictStream::Open(other.connection(), open), frames);
  for (size_t i = 0; i < frames.size(); ++i) {
    ASSERT_EQ(answers.at(i).faces_size(), 1);
    EXPECT_EQ(answers[i].faces(0).id(), 1);
    EXPECT_TRUE(IsSameFace(FromProto(answers[i].faces(0)), truths[i]));
    ASSERT_EQ(predictions.at(i).faces_size(), 1);
    EXPECT_EQ(predictions[i].faces(0).DebugString(), answers[i].faces(0).DebugString());
  }
}

TEST_F(FaceServiceTest, PredictImageSearchesAStillAtItsFullSize) {
  cv::Mat3b picture = PlainWall({3000, 120});
  const Face truth = PastePortrait(picture, {2500, 30}, 64);
  v1::PredictOptions options;
  options.add_analyses(v1::ANALYSIS_FACES);
  ASSERT_OK_AND_ASSIGN(const v1::Prediction prediction, PredictImage(connection(), FrameOf(picture), options));
  ASSERT_EQ(prediction.faces_size(), 1);
  EXPECT_TRUE(IsSameFace(FromProto(prediction.faces(0)), truth));
  EXPECT_FALSE(prediction.frame().too_small());
  EXPECT_EQ(PredictImage(connection(), FrameOf(PlainWall({1, 1})), options).value().faces_size(), 0);
  EXPECT_EQ(PredictImage(connection(), FrameOf(Portrait())).value().faces_size(), 0);
  EXPECT_TRUE(server_->BecomesIdle());
}

TEST_F(FaceServiceTest, NamesWhatIsWrongWithItsOptions) {
  EXPECT_EQ(OpenDetect("").value()->info().models(0), "learned-faces@2");
  EXPECT_THAT(OpenDetect("options { min_score: nan }"), StatusIs(Code::kInvalidArgument, "min_score"));
  EXPECT_THAT(OpenDetect("options { smallest_face: 20 }"), StatusIs(Code::kInvalidArgument, "smallest_face"));
  EXPECT_THAT(OpenDetect("options { model: 'gbvs' }"), StatusIs(Code::kInvalidArgument, "choose a face model"));
  EXPECT_THAT(OpenDetect("options { model: 'nobody' }"), StatusIs(Code::kNotFound, "rank-order"));
  EXPECT_THAT(OpenDetect("explain: true"), StatusIs(Code::kInvalidArgument, "no spikes"));
  EXPECT_THAT(Predict("rank-order"), StatusIs(Code::kInvalidArgument, "choose a saliency model"));
}

TEST_F(FaceServiceTest, TrainingStoresOnlyOnCommitAndSurvivesBadFaces) {
  EXPECT_THAT(FaceTraining::Open(connection(), "rank-order"), StatusIs(Code::kFailedPrecondition, "built-in"));
  EXPECT_THAT(FaceTraining::Open(connection(), "mine")->Commit(), StatusIs(Code::kFailedPrecondition, "no face"));
  const Picture picture = Picture::FromMat(Portrait());
  ASSERT_OK(FaceTraining::Open(connection(), "mine")->Add(picture, std::vector{ToProto(kPortraitFace)}));
  EXPECT_THAT(FaceTraining::Open(connection(), "mine")->Add(picture, std::vector<v1::Face>(4097)),
              StatusIs(Code::kInvalidArgument, "4096"));

  ASSERT_OK_AND_ASSIGN(FaceTraining training, FaceTraining::Open(connection(), "mine"));
  ASSERT_OK_AND_ASSIGN(
      const FaceTraining::Answer answer,
      training.Add(picture, std::vector{ToProto(MoveFace(kPortraitFace, {9, 9})), ToProto(kPortraitFace)}));
  EXPECT_EQ(answer.used(), 1);
  EXPECT_THAT(answer.problem(), testing::HasSubstr("off the picture"));
  EXPECT_EQ(training.Commit().value().version(), 1);
  const v1::FrameFaces found = Exchange(**OpenDetect("options { model: 'mine' }"), {FrameOf(Portrait())}).at(0);
  ASSERT_EQ(found.faces_size(), 1);
  EXPECT_TRUE(IsSameFace(FromProto(found.faces(0)), kPortraitFace));
}

TEST_F(FaceServiceTest, ImportsOnlySoundModels) {
  ASSERT_OK(Import("copy", Export("rank-order").value()));
  v1::RankOrderModel model = BuiltInRankOrder();
  model.set_w(NAN);
  const LoadedVersion damaged{{.id = {"source", 1}, .card = {.kind = "rank-order"}}, model.SerializeAsString()};
  EXPECT_THAT(Import("copy", ExportOf(damaged)), StatusIs(Code::kInvalidArgument, "box"));
}

}  // namespace
}  // namespace fovea
