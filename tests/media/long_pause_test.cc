// Hours or weeks between two frames, as in a time lapse or a recording that motion sets off.
#include "src/media/write/writer.h"
#include "tests/media/write/transcoding.h"

namespace fovea {
namespace {

struct PauseCase {
  std::string name;
  std::string seconds;  // Added to each time of a clip of two seconds, as an expression in T.
  double tolerance;
  bool with_sound = true;
};

void PrintTo(const PauseCase& pause, std::ostream* out) { *out << pause.name; }

class EachLongPause : public testing::TestWithParam<PauseCase> {
 protected:
  void SetUp() override {
    const std::string later = fmt::format("'PTS+({})/TB'", GetParam().seconds);
    Ffmpeg({"-f", "lavfi", "-i", "testsrc=s=64x48:r=10:d=2,setpts=" + later, "-f", "lavfi", "-i",
            "sine=r=48000:d=2:samples_per_frame=4800,asetpts=" + later, "-fps_mode", "passthrough", "-c:v", "ffv1",
            "-pix_fmt", "yuv420p", "-c:a", "pcm_s16le", "-metadata", "timecode=10:00:00:00", source_});
    times_ = ProbeTimes(source_);
    ASSERT_EQ(times_.size(), 20);
  }

  void ExpectTimesKept(const std::string& file) const {
    EXPECT_THAT(ProbeTimes(file), TimesNear(times_, GetParam().tolerance));
    EXPECT_THAT(ReadAll(file).Times(), TimesNear(times_, GetParam().tolerance));
    if (!GetParam().with_sound) return;
    EXPECT_NEAR(std::stod(Probe(file, "a", "packet=pts_time").back()), times_.back() + 0.1, 0.05);
  }

  void WriteAll(VideoWriter& writer, MediaReader& reader) const {
    while (const std::optional<TimedPicture> next = reader.Next().value()) ASSERT_OK(writer.Write(*next));
  }

  const ScratchFolder folder_;
  const std::string source_ = folder_ / "in.mkv";
  const std::string out_ = folder_ / "out.mp4";
  std::vector<double> times_;
};

TEST_P(EachLongPause, IsKeptByTheTranscoder) {
  for (const OutputCodec codec : {OutputCodec::kH264, OutputCodec::kHevc}) {
    ASSERT_OK(TranscodeAll(source_, out_, {.codec = codec, .preset = "veryfast"}));
    ExpectTimesKept(out_);
    EXPECT_THAT(Probe(out_, "v", "stream_tags=timecode"), testing::ElementsAre("10:00:00:00"));
  }
}

TEST_P(EachLongPause, IsKeptByTheWriter) {
  ASSERT_OK_AND_ASSIGN(const auto reader, MediaReader::Open(source_, {}));
  ASSERT_OK_AND_ASSIGN(const auto writer, VideoWriter::Open(out_, reader->KeepSound(), {}));
  WriteAll(*writer, *reader);
  ASSERT_OK(writer->Finish());
  ExpectTimesKept(out_);
}

TEST_P(EachLongPause, IsKeptInAnUnfinishedRecording) {
  ASSERT_OK_AND_ASSIGN(const auto reader, MediaReader::Open(source_, {}));
  ASSERT_OK_AND_ASSIGN(auto writer, VideoWriter::Open(out_, reader->KeepSound(), {.recording = true}));
  WriteAll(*writer, *reader);
  writer.reset();
  const std::vector<double> kept = ReadAll(folder_ / "out.unfinished.mp4").Times();
  ASSERT_GE(kept.size(), 15);  // The others were still in the encoder.
  times_.resize(kept.size());
  EXPECT_THAT(kept, TimesNear(times_, 1e-6));
}

TEST_P(EachLongPause, IsKeptInALiveStream) {
  std::string bytes;
  const auto writer = MakeStreamWriter([&](std::string_view more) { return bytes += more, absl::OkStatus(); });
  WriteAll(*writer, *MediaReader::Open(source_, {}).value());
  ASSERT_OK(writer->Finish());
  WriteFile(folder_ / "live.mkv", bytes);
  EXPECT_THAT(ProbeTimes(folder_ / "live.mkv"), TimesNear(times_, 1e-6));
}

INSTANTIATE_TEST_SUITE_P(Media, EachLongPause,
                         testing::Values(PauseCase{"FortyMinutes", "2400*gte(T,0.95)", 1e-4},
                                         PauseCase{"AfterTheFirstFrame", "7*3600*gte(T,0.05)", 1e-4},
                                         PauseCase{"ThreeDays", "3*86400*gte(T,0.95)", 1e-3},
                                         PauseCase{"TwoMonths", "60*86400*gte(T,0.95)", 1e-2},
                                         PauseCase{"AFrameEveryFiveHours", "5*3600*round(T*10)", 1e-3, false}),
                         testing::PrintToStringParamName());

TEST(Transcoder, KeepsSoundThatGoesOnBetweenTwoFrames) {
  const ScratchFolder folder;
  Ffmpeg({"-f", "lavfi", "-i", "testsrc=s=64x48:r=1/30:d=90", "-f", "lavfi", "-i", "sine=r=8000:d=90", "-c:v", "ffv1",
          "-c:a", "flac", "-frame_size", "32", folder / "in.mkv"});
  ASSERT_OK(RecordAll(folder / "in.mkv", folder / "out.mp4", {.preset = "veryfast"}));
  EXPECT_THAT(ProbeTimes(folder / "out.mp4"), TimesNear({0, 30, 60}, 1e-6));
  const auto samples = [](const std::string& file) { return Ffmpeg({"-i", file, "-f", "s16le", "-"}); };
  EXPECT_TRUE(samples(folder / "out.mp4") == samples(folder / "in.mkv"));
}

TEST(Transcoder, KeepsFramesWhoseStampsRepeat) {
  const ScratchFolder folder;
  Ffmpeg({"-f", "lavfi", "-i", "testsrc=s=64x48:r=10:d=1.2", "-c:v", "ffv1", "-bsf:v",
          R"(setts=ts=if(mod(N\,3)\,PREV_OUTPTS\,PTS))", folder / "in.mkv"});
  ASSERT_OK(TranscodeAll(folder / "in.mkv", folder / "out.mp4"));
  EXPECT_THAT(ProbeTimes(folder / "out.mp4"), TimesNear({0, 0, 0, 0.3, 0.3, 0.3, 0.6, 0.6, 0.6, 0.9, 0.9, 0.9}, 0.003));
}

}  // namespace
}  // namespace fovea
