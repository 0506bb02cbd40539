#include "fovea/analyzer.h"

#include <atomic>
#include <filesystem>
#include <semaphore>
#include <thread>

#include "src/store/sqlite/state_folder.h"
#include "src/store/store.h"
#include "tests/support/exports.h"
#include "tests/support/files.h"
#include "tests/support/portraits.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

using Code = absl::StatusCode;
using NextPicture = absl::StatusOr<std::optional<TimedPicture>>;
using std::chrono::milliseconds;

TimedPicture PortraitAt(int index) { return {Picture::FromMat(Portrait()), milliseconds(40) * index}; }

Analyzer QuickAnalyzer(int threads) { return Analyzer::Create({.threads = threads, .saliency = {"pqft"}}).value(); }

TEST(AnalyzerOptions, AreCheckedOnlyForTheAnalysesThatRun) {
  const std::vector<std::pair<AnalyzerOptions, std::string>> refused = {
      {{.analyses = {"face"}}, "choose from map, points, faces"},
      {{.threads = -1}, "threads"},
      {{.saliency = {}}, "saliency is empty"},
      {{.saliency = {Fusion{.members = {{"pqft", NAN}}}}}, "weight"},
      {{.max_fixations = 0}, "max_fixations"},
      {{.decision = {.target = 0}}, "remembered points"},
      {{.decision = {.device = Device()}}, "motor_map"},
      {{.analyses = {"crop"}, .faces = {.min_score = 2}}, "min_score"},
      {{.analyses = {"balls"}, .balls = {.horizon_seconds = NAN}}, "horizon"},
      {{.analyses = {"points"}}, "stored points"},
      {{.analyses = {"points"}, .points = {.model = "any", .log_polar_share = 0}}, "uniform_share"},
      {{.analyses = {"crop"}, .crop = {.aspect = 0}}, "aspect"},
      {{.analyses = {"crop"}, .crop = {.handover = CropHandover()}}, "handover"}};
  for (const auto& [options, message] : refused) {
    EXPECT_THAT(options.Validate(), StatusIs(Code::kInvalidArgument, message));
    EXPECT_EQ(Analyzer::Create(options).status(), options.Validate());
  }
  EXPECT_OK((AnalyzerOptions{.faces = {.min_score = 2}}.Validate()));
}

TEST(Analyzer, FindsStoredModelsOnlyInAStateFolderAndKeepsTheVersion) {
  const ScratchFolder scratch;
  AnalyzerOptions options{.saliency = {"lab"}};
  EXPECT_THAT(Analyzer::Create(options), StatusIs(Code::kNotFound, "use a state folder"));
  options.models = ModelSource::StateFolder(scratch / "state");
  EXPECT_THAT(Analyzer::Create(options), StatusIs(Code::kNotFound, "no model 'lab'"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "state"));

  Store store(StateFolderDatabase(scratch / "state"));
  const LoadedVersion fusion = FusionOfOne("pqft");
  ASSERT_OK(store.Add({"lab", fusion.version.card, fusion.payload}));
  ASSERT_OK_AND_ASSIGN(const Analyzer analyzer, Analyzer::Create(options));
  ASSERT_OK(store.DeleteModel("lab"));
  EXPECT_THAT(analyzer.models(), testing::ElementsAre("lab@1"));
  const Picture picture = PortraitAt(0).picture;
  EXPECT_EQ(cv::norm(analyzer.AnalyzeStill(picture)->densities.at(0).map,
                     QuickAnalyzer(1).AnalyzeStill(picture)->densities.at(0).map),
            0);
}

TEST(Analyzer, RefusesABadPictureAndGoesOn) {
  Analyzer analyzer = QuickAnalyzer(1);
  ASSERT_OK(analyzer.Analyze(PortraitAt(0).picture, milliseconds(0)));
  Picture planeless = PortraitAt(0).picture, turned = planeless, vast = planeless;
  planeless.format = PixelFormat::kI420;
  turned.geometry.quarter_turns = 4;
  vast.geometry = {.source_size = {INT_MAX, 9}, .pixel_aspect = 2};
  for (const Picture& bad : {Picture(), Picture::FromMat(cv::Mat1f(9, 9, 0.F)), planeless, turned, vast}) {
    EXPECT_THAT(analyzer.Analyze(bad, milliseconds(20)), StatusIs(Code::kInvalidArgument, "picture"));
    EXPECT_THAT(analyzer.AnalyzeStill(bad), StatusIs(Code::kInvalidArgument, "picture"));
  }
  EXPECT_EQ(analyzer.Analyze(PortraitAt(1).picture, milliseconds(40))->reset, Reset::kNone);
}

TEST(Analyzer, RunsAReadersVideoOrStill) {
  const Analyzer analyzer = Analyzer::Create({.analyses = {"faces"}, .threads = 2}).value();
  std::vector<Prediction> seen;
  const auto keep = [&](const Picture& picture, const Prediction& prediction) {
    EXPECT_EQ(picture.geometry.DisplaySize(), prediction.display_size);
    seen.push_back(prediction);
    return absl::OkStatus();
  };
  ASSERT_OK(analyzer.Run(*MediaReader::Open(SamplePath("astronaut.png"), {}).value(), keep));
  ASSERT_EQ(seen.size(), 1);
  EXPECT_TRUE(IsSameFace(seen[0].faces.at(0).face, MoveFace(kPortraitFace, {1, 1}, {144, 36})));
  seen.clear();
  ASSERT_OK(analyzer.Run(*MediaReader::Open(SamplePath("realshort.mp4"), {}).value(), keep));
  EXPECT_EQ(seen.size(), 36);
  EXPECT_TRUE(std::ranges::is_sorted(seen, {}, &Prediction::time));
}

TEST(AnalyzerRun, DeliversTheFramesBeforeASourcesErrorAndStopsAtASinks) {
  for (const auto& [threads, live] : {std::pair(1, false), {3, false}, {1, true}, {3, true}}) {
    const Analyzer analyzer = QuickAnalyzer(threads);
    std::atomic<int> read = 0;
    int answered = 0;
    const auto count = [&](const Picture& /*picture*/, const Prediction& prediction) {
      EXPECT_EQ(prediction.time, PortraitAt(answered++).time);
      EXPECT_LE(read - answered, 2);
      return answered == 30 ? absl::AbortedError("enough") : absl::OkStatus();
    };
    const auto up_to = [&](int end) {
      read = answered = 0;
      return [&, end]() -> NextPicture {
        if (read == end) return absl::DataLossError("cut off");
        return PortraitAt(read++);
      };
    };
    const RunOptions options{.live = live, .frames_at_once = 3};
    EXPECT_THAT(analyzer.Run(up_to(20), count, options), StatusIs(Code::kDataLoss, "cut off"));
    EXPECT_EQ(answered, 20);
    EXPECT_THAT(analyzer.Run(up_to(INT_MAX), count, options), StatusIs(Code::kAborted, "enough"));
    EXPECT_EQ(answered, 30);
  }
}

TEST(AnalyzerRun, ReportsWhatTheSourceThrowsAndPassesOnWhatTheSinkThrows) {
  for (const auto& [threads, live] : {std::pair(1, false), {3, false}, {3, true}}) {
    const Analyzer analyzer = QuickAnalyzer(threads);
    int read = 0, answered = 0;
    const auto source = [&]() -> NextPicture {
      if (read == 5) throw std::runtime_error("unplugged");
      return PortraitAt(read++);
    };
    const auto count = [&](const Picture& /*picture*/, const Prediction& /*prediction*/) {
      if (++answered > 5) throw std::logic_error("full");
      return absl::OkStatus();
    };
    EXPECT_THAT(analyzer.Run(source, count, {.live = live}), StatusIs(Code::kInternal, "unplugged"));
    EXPECT_EQ(answered, 5);
    read = 0;
    EXPECT_THROW(analyzer.Run(source, count, {.live = live}).IgnoreError(), std::logic_error);
  }
}

TEST(AnalyzerRun, ReadsOnly256MebibytesAheadOfASlowSink) {
  const Picture large = Picture::FromMat(cv::Mat1b(8192, 8192, uint8_t{0}));  // 64 MiB.
  constexpr int kFrames = 8;
  std::atomic<int> read = 0;
  int answered = 0;
  const auto source = [&]() -> NextPicture {
    return read < kFrames ? std::optional(TimedPicture{large, milliseconds(40) * read++}) : std::nullopt;
  };
  const auto sink = [&](const Picture& /*picture*/, const Prediction& /*prediction*/) {
    if (answered == 0) std::this_thread::sleep_for(milliseconds(300));
    EXPECT_LE(read - answered++, 4);
    return absl::OkStatus();
  };
  EXPECT_OK(QuickAnalyzer(2).Run(source, sink, {.live = true}));
  EXPECT_EQ(answered, kFrames);
}

TEST(AnalyzerRun, AnswersALiveSourceWhileItWaits) {
  std::counting_semaphore<> answered(1);
  int read = 0;
  const auto source = [&]() -> NextPicture {
    if (!answered.try_acquire_for(std::chrono::seconds(60))) return absl::DeadlineExceededError("no answer came");
    return read < 5 ? std::optional(PortraitAt(read++)) : std::nullopt;
  };
  const auto sink = [&](const Picture& /*picture*/, const Prediction& prediction) {
    EXPECT_FALSE(prediction.skipped);
    answered.release();
    return absl::OkStatus();
  };
  EXPECT_OK(QuickAnalyzer(2).Run(source, sink, {.skip_when_busy = true}));
  EXPECT_EQ(read, 5);
}

TEST(AnalyzerRun, SkipsToTheLatestFrameWhileTheSinkIsBehind) {
  constexpr int kFrames = 100;
  std::binary_semaphore first_answer(0), all_read(0);
  int read = 0;
  const auto source = [&]() -> NextPicture {
    if (read == 1) first_answer.acquire();
    if (read < kFrames) return PortraitAt(read++);
    all_read.release();
    return std::nullopt;
  };
  std::vector<bool> skipped;
  const auto sink = [&](const Picture& picture, const Prediction& prediction) {
    if (skipped.empty()) {
      first_answer.release();
      all_read.acquire();
    }
    EXPECT_EQ(prediction.time, PortraitAt(static_cast<int>(skipped.size())).time);
    EXPECT_EQ(picture.size.empty(), prediction.skipped);
    EXPECT_NE(prediction.gaze.has_value(), prediction.skipped);
    skipped.push_back(prediction.skipped);
    return absl::OkStatus();
  };
  ASSERT_OK(QuickAnalyzer(2).Run(source, sink, {.skip_when_busy = true}));
  ASSERT_EQ(skipped.size(), kFrames);
  EXPECT_GT(std::ranges::count(skipped, true), kFrames - 12);
  EXPECT_FALSE(skipped.back());
}

}  // namespace
}  // namespace fovea
