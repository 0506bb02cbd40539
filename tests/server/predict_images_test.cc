#include "tests/server/fixture.h"
#include "tests/server/import_fusion.h"

namespace fovea {
namespace {

v1::Frame StillFileFrame(const std::string& bytes) {
  v1::Frame frame;
  frame.set_still(bytes);
  return frame;
}

TEST(PredictImages, AnswersEachStillAsACallOfItsOwnWould) {
  TestServer server;
  ASSERT_OK(AddLabVersion(server.connection(), "pqft"));  // It would look at the still before.
  v1::PredictOptions options;
  for (const auto analysis : {v1::ANALYSIS_MAP, v1::ANALYSIS_FIXATIONS, v1::ANALYSIS_FACES, v1::ANALYSIS_BALLS}) {
    options.add_analyses(analysis);
  }
  options.mutable_model()->set_name("lab");
  options.mutable_crop()->set_aspect(0.5);
  const cv::Mat3b portrait = DecodeWithFfmpeg(SamplePath("astronaut.png"), {256, 256}, 1).at(0);
  std::vector<v1::Frame> stills = SampleFrames(2, {176, 100});
  stills.insert(stills.end(), {FrameOf(portrait, 7), FrameOf(portrait, 8), StillFileFrame("no picture"),
                               StillFileFrame(ReadFile(SamplePath("chelsea.png")))});

  ASSERT_OK_AND_ASSIGN(const std::vector<v1::Prediction> answers, PredictImages(server.connection(), stills, options));
  for (const size_t i : {0, 1, 2, 3, 5}) {
    ASSERT_OK_AND_ASSIGN(const v1::Prediction alone, PredictImage(server.connection(), stills[i], options));
    EXPECT_TRUE(answers[i].SerializeAsString() == alone.SerializeAsString()) << i;
  }
  ASSERT_EQ(answers[3].faces_size(), 1);
  EXPECT_THAT(answers[4].frame().error().message(), testing::HasSubstr("not a JPEG"));
  EXPECT_TRUE(server.BecomesIdle());
}

TEST(PredictImages, NamesItsModelsAndRefusesBadOptionsOrCounts) {
  TestServer server;
  v1::PredictImagesRequest request;
  const auto call = [&] { return server.connection().Call<v1::PredictImagesResponse>(request); };
  EXPECT_THAT(call(), StatusIs(Code::kInvalidArgument, "has 0 stills"));
  request.mutable_options()->mutable_model()->set_name("center");
  for (int i = 0; i < 64; ++i) request.add_frames();
  ASSERT_OK_AND_ASSIGN(const v1::PredictImagesResponse response, call());
  EXPECT_EQ(response.predictions_size(), 64);
  EXPECT_THAT(response.models(), testing::ElementsAre("center@1"));
  request.mutable_options()->mutable_model()->set_name("missing");
  EXPECT_THAT(call(), StatusIs(Code::kNotFound, "missing"));
  request.add_frames();
  EXPECT_THAT(call(), StatusIs(Code::kInvalidArgument, "from 1 to 64"));
}

}  // namespace
}  // namespace fovea
