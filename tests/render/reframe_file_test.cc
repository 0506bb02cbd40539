#include <opencv2/imgproc.hpp>

#include "fovea/reframe.h"
#include "fovea/reframe/plan_file.h"
#include "src/render/reframe/targets.h"
#include "tests/media/still/stills.h"

namespace fovea {
namespace {

using absl::StatusCode;
using testing::ElementsAre;
using testing::HasSubstr;

// One segment, with a pane that stays.
EditPlan PlanOfWindow(cv::Size picture, int frames, const cv::Rect& window) {
  const Segment segment = {.frames = {0, frames - 1},
                           .last_seconds = (frames - 1) / 20.0,
                           .picture = picture,
                           .panes = {{.keyframes = {{0, window}}}}};
  return {.source = {picture, frames}, .aspect = window.size().aspectRatio(), .segments = {segment}};
}

cv::Mat3b Shrunk(const cv::Mat& pixels, cv::Size size) {
  cv::Mat3b small;
  cv::resize(pixels, small, size, 0, 0, cv::INTER_AREA);
  return small;
}

TEST(ReframeTargets, HaveThePlatformsSizesWhereTheSourceAllows) {
  for (const auto& [source, aspect, expected] :
       std::vector<std::tuple<cv::Size, double, cv::Size>>{{{3840, 2160}, 9.0 / 16, {1080, 1920}},
                                                           {{1920, 1080}, 1, {1080, 1080}},
                                                           {{1920, 1080}, 0.8, {1080, 1350}},
                                                           {{1080, 1920}, 16.0 / 9, {1920, 1080}},
                                                           {{1440, 1080}, 9.0 / 16, {720, 1280}},
                                                           {{1920, 816}, 9.0 / 16, {720, 1280}},
                                                           {{852, 480}, 9.0 / 16, {480, 854}},
                                                           {{640, 360}, 9.0 / 16, {360, 640}},
                                                           {{320, 240}, 0.75, {180, 240}}}) {
    EXPECT_EQ(DefaultVideoSize(source, aspect), expected) << source;
  }
}

TEST(ReframeTargets, AreNamedByTheirAspectOrSize) {
  const ReframeOptions options = {.targets = {{9.0 / 16}, {2.39}, {.size = {200, 300}}, {1, {50, 50}}, {1, {70, 70}}}};
  const auto suffixes = [&](bool still) {
    std::vector<std::string> all;
    for (size_t i = 0; i < options.targets.size(); ++i)
      all.push_back(SuffixOf(options, i, ReframeOutput::kVideo, still));
    return all;
  };
  EXPECT_THAT(suffixes(false), ElementsAre(".9x16.mp4", ".2.39x1.mp4", ".2x3.mp4", ".50x50.mp4", ".70x70.mp4"));
  EXPECT_THAT(suffixes(true), ElementsAre(".9x16.jpg", ".2.39x1.jpg", ".200x300.jpg", ".50x50.jpg", ".70x70.jpg"));
  EXPECT_EQ(AspectName(608.0 / 1080), "9x16");
  EXPECT_EQ(AspectName(1200.0 / 628), "1.91x1");
}

class Reframing : public testing::Test {
 protected:
  std::vector<std::string> Results() const {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(out_.path())) names.push_back(entry.path().filename());
    std::ranges::sort(names);
    return names;
  }

  const ScratchFolder in_, out_;
  const std::string clip_ = WritePlainClip(in_.path()), stem_ = out_ / "a";
  ReframeOptions options_ = {.targets = {{0.75}}, .video = {.preset = "ultrafast"}};
};

TEST_F(Reframing, AnalysesOnceForAllAspectsAndRendersItsPlanAlikeLater) {
  std::map<std::string, int> frames_by_stage;
  options_.job.on_progress = [&](const JobProgress& progress) { ++frames_by_stage[std::string(progress.stage)]; };
  options_.targets = {{0.75}, {.size = {64, 64}}};
  ASSERT_OK_AND_ASSIGN(const ReframeSummary summary, ReframeFile(clip_, stem_, options_));
  EXPECT_THAT(Results(), ElementsAre("a.1x1.mp4", "a.1x1.plan.json", "a.3x4.mp4", "a.3x4.plan.json", "a.densities"));
  EXPECT_EQ(summary.files.size(), 5);
  EXPECT_THAT(frames_by_stage, ElementsAre(testing::Pair("analysing", 8), testing::Pair("encoding", 16)));
  EXPECT_THAT(Probe(out_ / "a.3x4.mp4", "v", "stream=width,height,nb_frames"), ElementsAre("108", "144", "8"));
  EXPECT_THAT(Probe(out_ / "a.1x1.mp4", "v", "stream=width,height"), ElementsAre("64", "64"));
  EXPECT_THAT(ReframeFile(clip_, stem_, options_), StatusIs(StatusCode::kAlreadyExists, "may have been edited"));

  options_.targets = {{}};
  options_.plan_file = out_ / "renamed.json";
  std::filesystem::rename(out_ / "a.3x4.plan.json", options_.plan_file);
  ASSERT_OK_AND_ASSIGN(options_.plan, ReadEditPlan(options_.plan_file));
  EXPECT_THAT(ReframeFile(clip_, out_ / "b", options_).value().notes, testing::IsEmpty());
  EXPECT_EQ(frames_by_stage["analysing"], 8);
  EXPECT_TRUE(ReadFile(out_ / "b.3x4.mp4") == ReadFile(out_ / "a.3x4.mp4"));

  std::filesystem::remove(out_ / "a.densities");
  EXPECT_THAT(ReframeFile(clip_, out_ / "b", options_).value().notes, ElementsAre(HasSubstr("encoded evenly")));
  EXPECT_FALSE(ReadFile(out_ / "b.3x4.mp4") == ReadFile(out_ / "a.3x4.mp4"));
}

TEST_F(Reframing, ShowsEachFrameAndThePosterAsThePlanSays) {
  const cv::Rect first(0, 0, 108, 144), second(160, 40, 72, 96);
  options_.plan = PlanOfWindow(kPlainSize, 8, first);
  options_.plan->segments[0].panes[0].keyframes = {{0, first, Easing::kHold}, {5, second}};
  options_.plan->poster_frame = 6;
  options_.write = {ReframeOutput::kVideo, ReframeOutput::kPoster};
  options_.video.crf = 8;
  ASSERT_OK(ReframeFile(clip_, stem_, options_));
  const std::vector<cv::Mat3b> source = DecodeWithFfmpeg(clip_, kPlainSize, 8);
  const std::vector<cv::Mat3b> result = DecodeWithFfmpeg(out_ / "a.3x4.mp4", {36, 48}, 8);
  for (int i = 0; i < 8; ++i) {
    EXPECT_LT(MeanDifference(result.at(i), Shrunk(source[i](i < 5 ? first : second), {36, 48})), 3) << i;
  }
  const cv::Mat3b poster = DecodeWithFfmpeg(out_ / "a.3x4.poster.jpg", {36, 48}, 1).at(0);
  EXPECT_LT(MeanDifference(poster, Shrunk(source[6](second), {36, 48})), 3);
}

TEST_F(Reframing, ToneMapsThePosterOfHdrAsItDoesTheVideo) {
  const MediaPair pair = WriteMediaKind("Pq", out_.path());
  options_.plan = PlanOfWindow(kPlainSize, 8, {100, 0, 108, 144});
  options_.write = {ReframeOutput::kVideo, ReframeOutput::kPoster};
  options_.video = {.preset = "ultrafast", .crf = 4, .tone_map = true};
  options_.still.format = OutputFormat::kPng;
  ASSERT_OK(ReframeFile(pair.file, stem_, options_));
  const cv::Mat3b poster = DecodeWithFfmpeg(out_ / "a.3x4.poster.png", {108, 144}, 1).at(0);
  const cv::Mat3b video = Render(ReadAll(out_ / "a.3x4.mp4").frames.at(0).picture, {108, 144});
  EXPECT_LT(cv::norm(cv::mean(poster) - cv::mean(video)), 1);
  EXPECT_LT(MeanDifference(poster, DecodeWithFfmpeg(pair.plain, kPlainSize, 1).at(0)({100, 0, 108, 144})), 12);
}

TEST_F(Reframing, RefusesThePlanOfAnotherSourceButOnlyNotesWhatDoesNoHarm) {
  options_.plan = PlanOfWindow(kPlainSize, 9, {0, 0, 108, 144});
  EXPECT_THAT(ReframeFile(clip_, stem_, options_),
              StatusIs(StatusCode::kInvalidArgument, "for 9 frames, but it has 8"));
  options_.plan = PlanOfWindow({320, 180}, 8, {0, 0, 108, 144});
  EXPECT_THAT(ReframeFile(clip_, stem_, options_), StatusIs(StatusCode::kInvalidArgument, "frame 0 is 256x144"));
  options_.plan = PlanOfWindow(kPlainSize, 8, {0, 0, 144, 144});
  EXPECT_THAT(ReframeFile(clip_, stem_, options_), StatusIs(StatusCode::kInvalidArgument, "is for 1x1, not for 3x4"));
  EXPECT_THAT(Results(), testing::IsEmpty());

  options_.targets = {{}};
  options_.write = {ReframeOutput::kPanes};
  options_.plan->source.fingerprint = "0123";
  options_.plan->segments[0].last_seconds = 0.3;
  EXPECT_THAT(ReframeFile(clip_, stem_, options_).value().notes,
              ElementsAre(HasSubstr("another file"), HasSubstr("at 0.000 to 0.350 s; the frames decide")));
  EXPECT_THAT(Results(), ElementsAre("a.1x1.panes.csv"));
}

TEST_F(Reframing, LeavesNothingIfItIsCancelledOrASubjectNeverAppears) {
  std::atomic<int> encoded = 0;
  options_.targets = {{0.75}, {1}};
  options_.job.on_progress = [&](const JobProgress& progress) { encoded += progress.stage == "encoding"; };
  options_.job.analyzer.scene.follow = {77U};
  EXPECT_THAT(ReframeFile(clip_, stem_, options_), StatusIs(StatusCode::kNotFound, "face 77, which never appears"));
  options_.job.analyzer.scene.follow = {PointAtTime{{50, 50}, 9}};
  EXPECT_THAT(ReframeFile(clip_, stem_, options_), StatusIs(StatusCode::kNotFound, "within 256x144, up to 0.350 s"));
  options_.job.analyzer.scene.follow = {};
  options_.job.reading.should_stop = [&] { return encoded > 10; };
  EXPECT_THAT(ReframeFile(clip_, stem_, options_), StatusIs(StatusCode::kCancelled, "nothing was written"));
  EXPECT_THAT(Results(), testing::IsEmpty());
}

TEST_F(Reframing, KeepsWhatATruncatedFileHasUnderUnfinishedNames) {
  const std::string whole = ReadFile(Convert(clip_, "-c:v mjpeg", in_ / "whole.mkv"));
  WriteFile(in_ / "cut.mkv", whole.substr(0, whole.size() * 6 / 10));
  EXPECT_THAT(ReframeFile(in_ / "cut.mkv", stem_, options_), StatusIs(StatusCode::kDataLoss, "a.3x4.unfinished.mp4"));
  EXPECT_THAT(Results(), ElementsAre("a.3x4.plan.unfinished.json", "a.3x4.unfinished.mp4", "a.unfinished.densities"));
}

TEST_F(Reframing, DirectsAPipeInOnePassAndWritesDownWhatItDid) {
  const std::string stream = Convert(clip_, "-c copy", in_ / "clip.mkv");
  options_.video.crf = 8;
  ASSERT_OK_AND_ASSIGN(const ReframeSummary summary, ReframeFile(Pipe(stream).path(), stem_, options_));
  EXPECT_THAT(Results(), ElementsAre("a.3x4.mp4", "a.3x4.plan.json"));
  ReframeOptions again = options_;
  again.plan = summary.targets.at(0).plan;
  ASSERT_OK(ReframeFile(stream, out_ / "b", again));
  EXPECT_LT(MeanDifference(DecodeWithFfmpeg(out_ / "a.3x4.mp4", {36, 48}, 8).at(7),
                           DecodeWithFfmpeg(out_ / "b.3x4.mp4", {36, 48}, 8).at(7)),
            3);
  options_.targets = {{0.75}, {1}};
  EXPECT_THAT(ReframeFile(Pipe(stream).path(), out_ / "c", options_),
              StatusIs(StatusCode::kInvalidArgument, "one aspect"));
}

TEST(Thumbnails, ShowEachKindOfStillUprightAndInItsColours) {
  for (const char* kind : {"ExifPng", "CmykJpeg", "SixteenBitGreyPng", "ExifWebp"}) {
    const ScratchFolder folder;
    const MediaPair pair = WriteMediaKind(kind, folder.path());
    const cv::Rect window(150, 10, 93, 123);
    const ReframeOptions options = {.targets = {{.size = {31, 41}}}, .plan = PlanOfWindow(kPlainSize, 1, window)};
    ASSERT_OK(ReframeFile(pair.file, folder / "a", options)) << kind;
    const cv::Mat3b expected = Shrunk(DecodeWithFfmpeg(pair.plain, kPlainSize, 1).at(0)(window), {31, 41});
    EXPECT_LT(MeanDifference(DecodeWithFfmpeg(folder / "a.31x41.jpg", {31, 41}, 1).at(0), expected), 5) << kind;
  }
}

TEST(Thumbnails, KeepTransparencyOrShowWhiteAndHaveNoTags) {
  const ScratchFolder folder;
  const std::string still = MakeWith(
      "convert -size 40x120 xc:none xc:'rgba(200,40,0,0.5)' xc:'rgb(0,90,200)' +append -set comment Alice $out", folder,
      "in.png");
  ReframeOptions options = {.targets = {{.size = {30, 30}}}, .plan = PlanOfWindow({120, 120}, 1, {0, 0, 120, 120})};
  for (const OutputFormat format : {OutputFormat::kJpeg, OutputFormat::kPng, OutputFormat::kWebp}) {
    options.still.format = format;
    ASSERT_OK_AND_ASSIGN(const ReframeSummary summary, ReframeFile(still, folder / "a", options));
    const std::string file = summary.files.at(0);
    EXPECT_THAT(ReadFile(file), testing::Not(HasSubstr("Alice")));
    std::string bytes = Ffmpeg({"-i", file, "-f", "rawvideo", "-pix_fmt", "rgba", "-"});
    ASSERT_EQ(bytes.size(), 30 * 30 * 4);
    const cv::Mat4b rgba(cv::Mat(30, 30, CV_8UC4, bytes.data()));
    const auto miss = [&](int x, const cv::Vec4d& expected) { return cv::norm(cv::Vec4d(rgba(15, x)) - expected); };
    const bool jpeg = format == OutputFormat::kJpeg;
    EXPECT_LT(jpeg ? miss(4, {255, 255, 255, 255}) : rgba(15, 4)[3], 4) << file;
    EXPECT_LT(miss(15, jpeg ? cv::Vec4d(228, 148, 128, 255) : cv::Vec4d(200, 40, 0, 128)), 10) << file;
    EXPECT_LT(miss(25, {0, 90, 200, 255}), 10) << file;
  }
}

TEST(Thumbnails, ComeFromAPipeTooAndNeverReplaceTheirSource) {
  const ScratchFolder folder;
  const std::string photo = folder / "a.1x1.jpg";
  Convert(SamplePath("chelsea.png"), "-vf scale=150:100", photo);
  EXPECT_THAT(ReframeFile(photo, folder / "a", {.targets = {{1}}}),
              StatusIs(StatusCode::kInvalidArgument, "is an input"));
  ASSERT_OK(ReframeFile(photo, folder / "file", {.targets = {{1}}}));
  ASSERT_OK(ReframeFile(Pipe(photo).path(), folder / "one", {.targets = {{1}}}));
  ASSERT_OK(ReframeFile(Pipe(photo).path(), folder / "two", {.targets = {{1}, {.size = {33, 11}}}}));
  EXPECT_THAT(Probe(folder / "file.1x1.jpg", "v", "stream=width,height"), ElementsAre("100", "100"));
  for (const char* name : {"one.1x1.jpg", "two.1x1.jpg"}) {
    EXPECT_TRUE(ReadFile(folder / name) == ReadFile(folder / "file.1x1.jpg")) << name;
  }
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder.path())), 5);
}

}  // namespace
}  // namespace fovea
