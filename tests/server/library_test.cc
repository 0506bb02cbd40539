// The Analyzer's answers are the server's.
#include "client/head/head_options.h"
#include "fovea/analyzer.h"
#include "src/engine/convert.h"
#include "src/wire/motor_map.h"
#include "tests/server/model_fixture.h"
#include "tests/support/ball_scene.h"
#include "tests/support/portraits.h"
#include "tests/text/lettering.h"

namespace fovea {
namespace {

// Both sides run every analysis, with a stored fusion, stored points and a stored motor map. Their options are written
// apart, so that the defaults are compared too.
class LibraryAndServer : public ModelServiceTest {
 protected:
  void SetUp() override {
    const BallFootage footage({.frame_rate = 20, .throws = {{.velocity = {200, -150}}}, .clutter = 30});
    for (int i = 0; i < 14; ++i) {
      cv::Mat3b picture = footage.Render(i);
      PastePortrait(picture, {420 - 3 * i, 0}, 110);
      Letter(picture, "Second half", {20, 30}, 0.8, 255, /*outline=*/true);
      if (i >= 12) cv::resize(Portrait(), picture, {1500, 900});
      video_.push_back({Picture::FromMat(picture), std::chrono::milliseconds(50) * i});
    }
    ASSERT_OK(Import("lab", ExportOf(FusionVersion("members { model: 'learned' weight: 3 } "
                                                   "members { model: 'pqft' weight: 1 }"))));
    const MotorMap map{HeadOptions().Describe(), SparseMap({{1, 0, 0, {20, 0}}, {0, 1, 0, {0, -20}}}, {})};
    ASSERT_OK(Import(
        "head", ExportOf({{.id = {"source", 1}, .card = {.kind = "motor-map"}}, ToProto(map).SerializeAsString()})));
    v1::MemorizeRequest memorize;
    ASSERT_TRUE(
        google::protobuf::TextFormat::ParseFromString("name: 'eye' points { x: 461 y: 45 label: 'left' }", &memorize));
    ASSERT_OK(Memorize(connection(), video_[0].picture, memorize));
    ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(
        "analyses: [ANALYSIS_MAP, ANALYSIS_FIXATIONS, ANALYSIS_FACES, ANALYSIS_BALLS, ANALYSIS_TEXT] model { name: "
        "'lab' } "
        "remembered { name: 'eye' } decision { motor_map: 'head' fixed_camera: true } crop { aspect: 0.5625 }",
        &asked_));
  }

  AnalyzerOptions LibraryOptions(int threads) const {
    return {.analyses = {"map", "fixations", "faces", "balls", "text", "points", "crop"},
            .models = ModelSource::StateFolder(state_),
            .threads = threads,
            .saliency = {"lab"},
            .decision = {.motor_map = "head", .fixed_camera = true},
            .points = {.model = "eye"},
            .crop = {.aspect = 9.0 / 16}};
  }

  void ExpectSame(const Prediction& prediction, v1::Prediction served) const {
    EXPECT_EQ(ToProto(prediction.reset), served.frame().reset());
    EXPECT_EQ(prediction.display_size.width, served.frame().width());
    const uint32_t index = served.frame().index();
    served.clear_frame();
    EXPECT_TRUE(ToProto(prediction, LibraryOptions(1).analyses).SerializeAsString() == served.SerializeAsString())
        << index;
  }

  void ExpectRunGives(const Analyzer& analyzer, std::span<const TimedPicture> pictures,
                      const std::vector<v1::Prediction>& served, const RunOptions& options) const {
    size_t read = 0, answered = 0;
    EXPECT_OK(analyzer.Run([&] { return read < pictures.size() ? std::optional(pictures[read++]) : std::nullopt; },
                           [&](const Picture& /*picture*/, const Prediction& prediction) {
                             ExpectSame(prediction, served.at(answered++));
                             return absl::OkStatus();
                           },
                           options));
    EXPECT_EQ(answered, served.size());
  }

  std::vector<TimedPicture> video_;
  v1::PredictOptions asked_;
};

TEST_F(LibraryAndServer, AgreeOnAVideoWithAnyNumberOfThreads) {
  v1::PredictRequest::Open open;
  *open.mutable_options() = asked_;
  ASSERT_OK_AND_ASSIGN(const auto stream, PredictStream::Open(connection(), open));
  std::vector<v1::Frame> frames;
  for (const TimedPicture& timed : video_) frames.push_back(ToProto(timed, frames.size()));
  const std::vector<v1::Prediction> served = Exchange(*stream, frames);
  ASSERT_EQ(served.size(), video_.size());
  const v1::Prediction& busy = served[11];
  EXPECT_TRUE(busy.has_map() && busy.has_crop() && busy.decision().has_saccade() && busy.points(0).found());
  EXPECT_TRUE(busy.faces_size() > 0 && busy.balls_size() > 0 && busy.fixations_size() > 0 && busy.text_size() > 0);

  ASSERT_OK_AND_ASSIGN(Analyzer one_by_one, Analyzer::Create(LibraryOptions(1)));
  EXPECT_THAT(stream->info().models(), testing::ElementsAreArray(one_by_one.models()));
  EXPECT_THAT(one_by_one.models(),
              testing::ElementsAre("lab@1", "eye@1", "learned-faces@2", "physics@1", "learned-text@1", "head@1"));
  for (size_t i = 0; i < video_.size(); ++i)
    ExpectSame(one_by_one.Analyze(video_[i].picture, video_[i].time).value(), served[i]);
  ExpectRunGives(one_by_one, video_, served, {});
  ExpectRunGives(Analyzer::Create(LibraryOptions(3)).value(), video_, served, {});
  ExpectRunGives(Analyzer::Create(LibraryOptions(2)).value(), video_, served, {.live = true});
}

TEST_F(LibraryAndServer, AgreeOnStillsWhoseFacesShowOnlyAtFullSize) {
  cv::Mat3b wide = PlainWall({2400, 600});
  PastePortrait(wide, {1700, 200}, 44);
  const std::vector<TimedPicture> stills = {{Picture::FromMat(wide)}, video_[3], video_[4]};
  std::vector<v1::Prediction> served;
  for (const TimedPicture& still : stills)
    served.push_back(PredictImage(connection(), ToProto(still, 0), asked_).value());
  EXPECT_EQ(served[0].faces_size(), 1);

  for (const int threads : {1, 3}) {
    ASSERT_OK_AND_ASSIGN(Analyzer analyzer, Analyzer::Create(LibraryOptions(threads)));
    ExpectSame(analyzer.AnalyzeStill(stills[0].picture).value(), served[0]);
    ExpectRunGives(analyzer, stills, served, {.stills = true});
    EXPECT_THAT(analyzer.Analyze(stills[0].picture, {}).value().faces, testing::IsEmpty());  // As a video's frame.
  }
}

}  // namespace
}  // namespace fovea
