#include <opencv2/imgproc.hpp>

#include "fovea/gaze/pipeline.h"
#include "fovea/payload/built_in_fusions.h"
#include "src/engine/convert.h"
#include "src/saliency/models.h"
#include "src/wire/frame.h"
#include "tests/server/fixture.h"
#include "tests/support/files.h"

namespace fovea {
namespace {

TEST(Predict, AnswersAsAPlainPipelineDoesWithAnyNumberOfWorkers) {
  const std::vector<v1::Frame> frames = SampleFrames(24);
  Pipeline pipeline(DensityMaker::Create({*FindBuiltInFusion(kDefaultModel)}).value(), 5);
  std::vector<std::string> expected;
  for (const v1::Frame& frame : frames) {
    const Picture picture = PixelsFromProto(std::make_shared<v1::Frame>(frame), {}).value();
    const Prediction prediction = pipeline.Process(picture, TimeFromProto(frame).value());
    expected.push_back(ToProto(prediction, AnalyzerOptions().analyses).SerializeAsString());
  }
  for (const int workers : {1, 5}) {
    TestServer server({}, workers);
    std::vector<v1::Prediction> answers = Exchange(*server.Open(), frames);
    ASSERT_EQ(answers.size(), frames.size());
    for (size_t i = 0; i < frames.size(); ++i) {
      EXPECT_EQ(answers[i].frame().index(), i);
      EXPECT_NEAR(cv::sum(MapOf(answers[i]))[0], 1, 1e-4);
      answers[i].clear_frame();
      EXPECT_TRUE(answers[i].SerializeAsString() == expected[i]) << i;
    }
    EXPECT_TRUE(server.BecomesIdle());
    EXPECT_EQ(server.Metric(R"(fovea_frames_total{rpc="GazeService/Predict"})"), 24);
  }
}

TEST(Predict, GivesTheSameAnswerWhoeverShrinksThePicture) {
  TestServer server;
  const cv::Mat3b large = DecodeWithFfmpeg(SamplePath("cockatoo.mp4"), {1919, 1081}, 1).at(0);
  ASSERT_OK_AND_ASSIGN(const v1::Prediction whole, PredictImage(server.connection(), FrameOf(large)));
  const auto stream = server.Open();
  stream->Send({Picture::FromMat(large)}, 0);
  ASSERT_OK_AND_ASSIGN(const auto shrunk, stream->Receive());
  EXPECT_TRUE(shrunk->SerializeAsString() == whole.SerializeAsString());
  EXPECT_EQ(whole.frame().width(), 1919);
}

TEST(Predict, PointsAtASpotInPixelsOfTheDisplayedPicture) {
  cv::Mat3b stored(400, 500, cv::Vec3b(90, 90, 90));
  cv::circle(stored, {100, 120}, 15, {0, 0, 255}, cv::FILLED);
  v1::Frame frame = FrameOf(stored);
  frame.set_source_width(1000);
  frame.set_source_height(800);
  frame.set_pixel_aspect(1.5);
  frame.set_rotation_degrees(90);
  TestServer server;
  ASSERT_OK_AND_ASSIGN(const v1::Prediction prediction, PredictImage(server.connection(), frame));
  EXPECT_EQ(prediction.frame().width(), 800);
  EXPECT_EQ(prediction.frame().height(), 1500);
  EXPECT_NEAR(prediction.gaze().x(), 800 - 240, 25);
  EXPECT_NEAR(prediction.gaze().y(), 300, 25);
  EXPECT_EQ(prediction.fixations(0).x(), prediction.gaze().x());
}

TEST(Predict, GivesTheCentrePriorAndHoldsOnABlackFrame) {
  TestServer server;
  cv::Mat3b black(288, 352);
  cv::RNG(1).fill(black, cv::RNG::UNIFORM, 0, 3);
  for (const std::string_view model : BuiltInModelNames()) {
    const v1::Prediction answer = Exchange(*server.Open(std::string(model)), {FrameOf(black)}).at(0);
    EXPECT_TRUE(answer.nothing_salient()) << model;
    EXPECT_GT(Correlation(MapOf(answer), CenterPrior(MapOf(answer).size())), 0.9999) << model;
    EXPECT_NEAR(cv::sum(MapOf(answer))[0], 1, 1e-4);
    EXPECT_EQ(answer.gaze().movement(), v1::EYE_MOVEMENT_HOLD);
    EXPECT_EQ(answer.gaze().x(), 175.5);
    EXPECT_TRUE(answer.fixations().empty());
  }
}

TEST(Predict, ForgetsThePastAtCutsSizeChangesAndJumpsBackInTime) {
  std::vector<v1::Frame> frames = SampleFrames(4);
  const cv::Mat3b cat = DecodeWithFfmpeg(SamplePath("chelsea.png"), {352, 200}, 1).at(0);
  for (const v1::Frame& frame :
       {FrameOf(cat, 4), FrameOf(cat, 5), FrameOf(cat.colRange(0, 200), 6), FrameOf(cat.colRange(0, 200), 1)}) {
    frames.push_back(frame);
  }
  TestServer server;
  const std::vector<v1::Prediction> answers = Exchange(*server.Open(), frames);
  std::vector<v1::Reset> resets;
  for (const v1::Prediction& answer : answers) resets.push_back(answer.frame().reset());
  const v1::Reset none = v1::RESET_UNSPECIFIED;
  EXPECT_THAT(resets, testing::ElementsAre(v1::RESET_FIRST_FRAME, none, none, none, v1::RESET_CUT, none,
                                           v1::RESET_SIZE_CHANGE, v1::RESET_TIME_WENT_BACK));
  v1::Prediction alone = PredictImage(server.connection(), frames[4]).value();
  alone.mutable_frame()->set_reset(v1::RESET_CUT);
  alone.mutable_frame()->mutable_shot_change()->set_first_seconds(frames[4].time_seconds());
  alone.mutable_frame()->mutable_shot_change()->set_last_seconds(frames[4].time_seconds());
  EXPECT_TRUE(alone.SerializeAsString() == answers.at(4).SerializeAsString());
}

TEST(Predict, AnswersPicturesOfAnyShape) {
  TestServer server;
  for (const cv::Size size :
       {cv::Size(1, 1), cv::Size(2, 3), cv::Size(16384, 1), cv::Size(3, 5000), cv::Size(353, 353)}) {
    cv::Mat3b noise(size);
    cv::RNG(2).fill(noise, cv::RNG::UNIFORM, 0, 256);
    ASSERT_OK_AND_ASSIGN(const v1::Prediction answer, PredictImage(server.connection(), FrameOf(noise)));
    EXPECT_NEAR(cv::sum(MapOf(answer))[0], 1, 1e-4) << size;
    EXPECT_TRUE(cv::Rect2f({}, size).contains({answer.gaze().x(), answer.gaze().y()})) << size;
    EXPECT_EQ(answer.frame().too_small(), size.area() < 10);
  }
}

TEST(Predict, ReturnsOnlyWhatIsAskedFor) {
  TestServer server;
  const v1::Frame frame = SampleFrames(1).at(0);
  v1::PredictOptions options;
  options.add_analyses(v1::ANALYSIS_FIXATIONS);
  options.set_max_fixations(2);
  v1::Prediction answer = PredictImage(server.connection(), frame, options).value();
  EXPECT_TRUE(!answer.has_map() && answer.has_gaze() && answer.fixations_size() == 2);
  options.set_analyses(0, v1::ANALYSIS_MAP);
  answer = PredictImage(server.connection(), frame, options).value();
  EXPECT_TRUE(answer.has_map() && !answer.has_gaze() && answer.fixations().empty());
}

TEST(Compute, FusesWithThePapersWeightsOrTheCallers) {
  v1::ComputeRequest::Open open;
  const std::vector<std::pair<std::string, double>> paper = {
      {"achanta", 0.5}, {"context", 0.6}, {"gbvs", 0.8}, {"pqft", 0.4}, {"random-surround", 0.7}, {"wavelet", 0.8}};
  for (const auto& [name, weight] : paper) open.add_models()->set_name(name);
  open.add_models()->set_name("manual-fusion");
  v1::Fusion& own = *open.add_models()->mutable_fusion();
  for (const auto& [name, weight] : {std::pair{"achanta", 3}, std::pair{"gbvs", 1}}) {
    v1::Fusion::Member& member = *own.add_members();
    member.set_model(name);
    member.set_weight(weight);
  }
  TestServer server;
  ASSERT_OK_AND_ASSIGN(const auto stream, ComputeStream::Open(server.connection(), open));
  EXPECT_EQ(stream->info().models(7), "custom-fusion");
  const v1::FrameMaps answer = Exchange(*stream, SampleFrames(4)).at(3);
  const auto map = [&](int i) { return FromProto(answer.maps(i)).value(); };
  const auto member = [&](int i) { return Resample(UnitRange(map(i)), map(6).size()); };
  Map sum = Map::zeros(map(6).size());
  for (int i = 0; i < 6; ++i) sum += member(i) * paper[i].second;
  EXPECT_GT(Correlation(sum, map(6)), 0.999);
  EXPECT_GT(Correlation(3 * member(0) + member(2), map(7)), 0.999);
  EXPECT_LT(Correlation(map(6), map(7)), 0.99);
}

TEST(Upload, AnIdGivesTheSameAnswerAsTheFrame) {
  TestServer server;
  v1::Frame still;
  still.set_still(ReadFile(SamplePath("chelsea.png")));
  for (const v1::Frame& frame : {still, SampleFrames(1).at(0)}) {
    v1::Frame by_id;
    by_id.set_upload_id(Upload(server.connection(), frame).value());
    EXPECT_TRUE(PredictImage(server.connection(), by_id).value().SerializeAsString() ==
                PredictImage(server.connection(), frame).value().SerializeAsString());
  }
}

TEST(Upload, IsBoundedInBytesAndTime) {
  const auto use = [](TestServer& server, const std::string& id) {
    v1::Frame frame;
    frame.set_upload_id(id);
    return PredictImage(server.connection(), frame).status();
  };
  const v1::Frame frame = SampleFrames(1).at(0);
  TestServer small({.frame_cache_bytes = 500'000});
  std::vector<std::string> ids;
  for (int i = 0; i < 3; ++i) ids.push_back(Upload(small.connection(), frame).value());
  EXPECT_THAT(use(small, ids[0]), StatusIs(Code::kNotFound, "upload the frame again"));
  EXPECT_OK(use(small, ids[1]));
  EXPECT_THAT(Upload(small.connection(), FrameOf(cv::Mat3b::zeros(500, 500))),
              StatusIs(Code::kResourceExhausted, "--frame-cache-bytes"));
  EXPECT_OK(use(small, ids[2]));

  TestServer brief({.frame_cache_seconds = 0.05});
  const std::string id = Upload(brief.connection(), frame).value();
  EXPECT_TRUE(Eventually([&] { return absl::IsNotFound(use(brief, id)); }));
}

}  // namespace
}  // namespace fovea
