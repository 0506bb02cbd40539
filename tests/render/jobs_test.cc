#include <fstream>
#include <thread>

#include "fovea/encode.h"
#include "fovea/reframe.h"
#include "src/render/paced_reader.h"
#include "tests/media/reading.h"
#include "tests/support/files.h"
#include "tests/support/footage.h"
#include "tests/support/process.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

using absl::StatusCode;
using testing::ElementsAre;

class FileJobs : public testing::Test {
 protected:
  FileJobs() {
    Ffmpeg({"-i", SamplePath("realshort.mp4"), "-frames:v", "10", "-an", "-c:v", "mjpeg", "-q:v", "5", clip_});
    options_.video.preset = "ultrafast";
  }

  std::string Truncated(const std::string& name) const {
    const std::string whole = ReadFile(clip_);
    WriteFile(folder_ / name, whole.substr(0, whole.size() * 55 / 100));
    return folder_ / name;
  }

  static std::string SizeAndFrames(const std::string& file) {
    return RunProgram({"ffprobe", "-v", "error", "-select_streams", "v", "-count_packets", "-show_entries",
                       "stream=width,height,nb_read_packets", "-of", "csv=p=0", file})
        .out;
  }

  int64_t FileCount() const { return std::ranges::distance(std::filesystem::directory_iterator(folder_.path())); }

  const ScratchFolder folder_;
  const std::string clip_ = folder_ / "clip.mkv";  // 320x240.
  const std::string out_ = folder_ / "out.mp4";
  EncodeOptions options_;
};

TEST_F(FileJobs, EncodeAClipInOneCallAndTellTheirProgress) {
  std::map<std::string, int> frames_by_stage;
  options_.aspect = 3.0 / 4;
  options_.job.on_progress = [&](const JobProgress& progress) { ++frames_by_stage[std::string(progress.stage)]; };
  ASSERT_OK_AND_ASSIGN(const EncodeSummary summary, EncodeFile(clip_, out_, options_));
  EXPECT_EQ(SizeAndFrames(out_), "180,240,10\n");
  EXPECT_EQ(summary.frames, 10);
  EXPECT_EQ(summary.size, cv::Size(180, 240));
  EXPECT_TRUE(summary.complete);
  EXPECT_THAT(frames_by_stage, ElementsAre(testing::Pair("analysing", 10), testing::Pair("encoding", 10)));
  EXPECT_EQ(FileCount(), 2);
}

TEST_F(FileJobs, NeverReplaceTheirInput) {
  const std::string original = ReadFile(clip_);
  std::filesystem::create_hard_link(clip_, out_);
  EXPECT_THAT(EncodeFile(clip_, out_, options_), StatusIs(StatusCode::kInvalidArgument, "is an input"));
  EXPECT_TRUE(ReadFile(out_) == original);

  const std::string unfinished = Truncated("talk.unfinished.mp4"), part = ReadFile(unfinished);
  EXPECT_THAT(EncodeFile(unfinished, folder_ / "talk.mp4", options_),
              StatusIs(StatusCode::kDataLoss, "nothing was written"));
  EXPECT_TRUE(ReadFile(unfinished) == part);
  EXPECT_FALSE(std::filesystem::exists(folder_ / "talk.mp4"));
}

TEST_F(FileJobs, KeepAPartialResultBesideTheWholeOne) {
  ASSERT_OK(EncodeFile(clip_, out_, options_));
  const std::string cut = Truncated("cut.mkv"), unfinished = folder_ / "out.unfinished.mp4";
  const Pipe pipe(cut);
  for (const std::string& input : {cut, pipe.path()}) {
    EXPECT_THAT(EncodeFile(input, out_, options_), StatusIs(StatusCode::kDataLoss, "is in " + unfinished));
    EXPECT_EQ(SizeAndFrames(unfinished), "320,240,5\n");
    EXPECT_EQ(SizeAndFrames(out_), "320,240,10\n");
    std::filesystem::remove(unfinished);
  }
}

TEST_F(FileJobs, LeaveNothingWhenCancelledInAnyPass) {
  options_.video.bitrate = 200'000;
  for (const std::string_view stage : {"analysing", "measuring", "encoding"}) {
    std::atomic<bool> stop = false;
    options_.job.reading.should_stop = [&] { return stop.load(); };
    options_.job.on_progress = [&](const JobProgress& progress) { stop = stop || progress.stage == stage; };
    EXPECT_THAT(EncodeFile(clip_, out_, options_), StatusIs(StatusCode::kCancelled, "nothing was written")) << stage;
    EXPECT_EQ(FileCount(), 1) << stage;
  }
}

TEST_F(FileJobs, StayCancelledIfAskedOnlyOnce) {
  std::atomic<bool> asked = false;
  options_.job.analyzer.threads = 1;
  options_.job.reading.should_stop = [&] { return asked.exchange(false); };
  options_.job.on_progress = [&](const JobProgress& progress) {
    asked = progress.stage == "analysing" && progress.time == Timestamp();
  };
  EXPECT_THAT(EncodeFile(SamplePath("realshort.mp4"), out_, options_),
              StatusIs(StatusCode::kCancelled, "nothing was written"));
  EXPECT_EQ(FileCount(), 1);
}

TEST_F(FileJobs, PassOnTheCallersExceptionWhileAPipeIsSilent) {
  const std::string pipe = folder_ / "pipe";
  mkfifo(pipe.c_str(), 0600);
  const std::fstream never_ends(pipe, std::ios::in | std::ios::out);
  const Process writer({"ffmpeg", "-y", "-i", clip_, "-f", "yuv4mpegpipe", pipe});
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  const auto too_late = [&] { return std::chrono::steady_clock::now() > give_up; };
  const auto use = [](const CroppedFrame& frame) {
    return frame.index < 9 ? absl::OkStatus() : throw std::runtime_error("the caller's own");
  };
  EXPECT_THROW(CropFile(pipe, {.live = true, .job = {.reading = {.should_stop = too_late}}}, use).IgnoreError(),
               std::runtime_error);
  EXPECT_FALSE(too_late());
}

TEST_F(FileJobs, RefuseBadOptionsBeforeAnyWork) {
  const std::map<std::string, EncodeOptions> cases = {{"aspect is 0", {.aspect = 0}},
                                                      {"strength is nan", {.strength = NAN}},
                                                      {"preset is 'quick'", {.video = {.preset = "quick"}}},
                                                      {"crf is 52", {.video = {.crf = 52}}},
                                                      {"bitrate is -1", {.video = {.bitrate = -1}}},
                                                      {"is 33x32", {.video = {.size = {33, 32}}}},
                                                      {"is 0x32", {.video = {.size = {0, 32}}}},
                                                      {"360x360 does", {.aspect = 1, .video = {.size = {640, 360}}}},
                                                      {"threads", {.job = {.analyzer = {.threads = -1}}}}};
  for (const auto& [message, options] : cases) {
    EXPECT_THAT(EncodeFile(clip_, out_, options), StatusIs(StatusCode::kInvalidArgument, message));
  }
  EXPECT_THAT(CropFileOptions{.aspect = 101}.Validate(), StatusIs(StatusCode::kInvalidArgument, "aspect is 101"));
  options_.job.analyzer.saliency = {"nonesuch"};
  EXPECT_THAT(EncodeFile(clip_, out_, options_), StatusIs(StatusCode::kNotFound, "nonesuch"));
  EXPECT_EQ(FileCount(), 1);
}

TEST_F(FileJobs, SayWhichOfTheirTwoPathsIsWrongBeforeAnyWork) {
  options_.job.on_progress = [](const JobProgress&) { ADD_FAILURE(); };
  EXPECT_THAT(EncodeFile(folder_ / "none.mkv", out_, options_),
              StatusIs(StatusCode::kNotFound, "none.mkv: there is no"));
  EXPECT_THAT(EncodeFile(clip_, folder_ / "none/out.mp4", options_), StatusIs(StatusCode::kNotFound, "none/out.mp4"));
  EXPECT_THAT(EncodeFile(clip_, "", options_), StatusIs(StatusCode::kInvalidArgument, "name one"));
}

TEST_F(FileJobs, CropEachFrameAlikeOnAnyNumberOfThreads) {
  for (const bool live : {false, true}) {
    std::map<int, std::vector<cv::Rect>> windows;
    for (const int threads : {1, 3}) {
      const CropFileOptions options = {.aspect = 1, .live = live, .job = {.analyzer = {.threads = threads}}};
      const auto summary = CropFile(clip_, options, [&](const CroppedFrame& frame) {
        EXPECT_EQ(frame.index, std::ssize(windows[threads]));
        EXPECT_EQ(frame.window.size(), cv::Size(240, 240));
        windows[threads].push_back(frame.window);
        return absl::OkStatus();
      });
      EXPECT_EQ(summary.value().frames, 10);
    }
    EXPECT_EQ(windows[1], windows[3]);
  }
}

TEST_F(FileJobs, CropWhatATruncatedFileHasAndStopOnTheCallersError) {
  int frames = 0;
  const auto count = [&](const CroppedFrame&) {
    return ++frames > 5 ? absl::AbortedError("enough") : absl::OkStatus();
  };
  EXPECT_THAT(CropFile(Truncated("cut.mkv"), {}, count), StatusIs(StatusCode::kDataLoss, "truncated"));
  EXPECT_EQ(frames, 5);
  EXPECT_THAT(CropFile(clip_, {}, count), StatusIs(StatusCode::kAborted, "enough"));
  EXPECT_EQ(frames, 6);
}

// Frames a second apart, which are all there at once.
class BufferedCamera : public MediaReader {
 public:
  const MediaInfo& info() const override { return info_; }
  absl::StatusOr<std::optional<TimedPicture>> Next() override {
    return TimedPicture{.time = std::chrono::seconds(seconds_++)};
  }

 private:
  MediaInfo info_ = {.live = true};
  int seconds_ = 0;
};

TEST(PacedReader, SkipsUntilItIsAtMostTwoSecondsBehind) {
  BufferedCamera camera;
  const StreamingOptions options = {.overload = OverloadPolicy::kKeepUp};
  PacedReader reader(camera, options);
  EXPECT_EQ(reader.Next().value()->time, std::chrono::seconds(0));
  std::this_thread::sleep_for(std::chrono::milliseconds(3010));
  const Timestamp time = reader.Next().value()->time;
  EXPECT_GE(time, std::chrono::seconds(2));  // More only if the sleep ran late.
  EXPECT_EQ(std::chrono::seconds(reader.index()), time);
  EXPECT_EQ(reader.TakeSkipped(std::chrono::seconds(1)), std::nullopt);
  EXPECT_EQ(reader.TakeSkipped(time), std::chrono::seconds(1));
}

}  // namespace
}  // namespace fovea
