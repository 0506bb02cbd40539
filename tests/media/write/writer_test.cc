#include "src/media/write/writer.h"

#include <future>

#include "src/media/libav/libav.h"
#include "src/media/still/png_writer.h"
#include "tests/media/reading.h"
#include "tests/media/write/flash_and_beep.h"

namespace fovea {
namespace {

using testing::ElementsAre;

// Each picture is written on another thread while the next is read.
void Rewrite(const std::string& input, const std::string& output) {
  ASSERT_OK_AND_ASSIGN(const auto reader, MediaReader::Open(input, {}));
  ASSERT_OK_AND_ASSIGN(const auto writer, VideoWriter::Open(output, reader->KeepSound(), {}));
  std::future<absl::Status> written = std::async([] { return absl::OkStatus(); });
  for (;;) {
    ASSERT_OK_AND_ASSIGN(const std::optional<TimedPicture> next, reader->Next());
    ASSERT_OK(written.get());
    if (!next) break;
    written = std::async(std::launch::async, [&writer, next] { return writer->Write(*next); });
  }
  ASSERT_OK(writer->Finish());
}

TEST(VideoWriter, KeepsTheFirstSoundOfABroadcastInAPipe) {
  const ScratchFolder folder;
  const std::string source = WriteFlashAndBeep(folder / "in.ts", {"-c:a", "aac"});
  ASSERT_NO_FATAL_FAILURE(Rewrite(Pipe(source).path(), folder / "out.mp4"));
  EXPECT_EQ(Probe(folder / "out.mp4", "a", "packet=pts").size(), Probe(source, "a", "packet=pts").size());
}

struct SoundCase {
  std::string name;
  std::string file;
  std::vector<std::string> options;
  std::string written_codec;
};

void PrintTo(const SoundCase& sound, std::ostream* out) { *out << sound.name; }

class EachSound : public testing::TestWithParam<SoundCase> {};

TEST_P(EachSound, StaysInStepThroughAPipe) {
  const ScratchFolder folder;
  const std::string source = WriteFlashAndBeep(folder / GetParam().file, GetParam().options);
  ASSERT_NO_FATAL_FAILURE(Rewrite(Pipe(source).path(), folder / "out.mp4"));
  EXPECT_THAT(Probe(folder / "out.mp4", "a", "stream=codec_name"), ElementsAre(GetParam().written_codec));
  const auto [flash, beep] = FlashAndBeepTimes(folder / "out.mp4");
  EXPECT_NEAR(flash, 0.6, 0.002);
  EXPECT_NEAR(beep, 0.6, 0.005);
}

INSTANTIATE_TEST_SUITE_P(Media, EachSound,
                         testing::Values(SoundCase{"Aac", "in.mp4", {}, "aac"},
                                         SoundCase{"AacInTransportStream", "in.ts", {"-c:a", "aac"}, "aac"},
                                         SoundCase{"Mp3", "in.mov", {"-c:a", "mp3"}, "mp3"},
                                         SoundCase{"Opus", "in.nut", {"-c:a", "libopus"}, "aac"},
                                         SoundCase{"Surround", "in.mp4", {"-c:a", "ac3", "-ac", "6"}, "aac"},
                                         SoundCase{"SlowPcm", "in.avi", {"-c:a", "pcm_u8", "-ar", "8000"}, "aac"},
                                         SoundCase{"Late", "in.mkv", {"-af", "atrim=0.3", "-c:a", "flac"}, "aac"}),
                         testing::PrintToStringParamName());

TEST(FfmpegLog, ShowsTheHostsMessagesAndNoneOfOurs) {
  const ScratchFolder folder;
  const std::string source = WriteFlashAndBeep(folder / "in.mkv", {"-c:a", "flac"});
  const Owned<AVCodecContext> hosts_codec(avcodec_alloc_context3(nullptr));
  hosts_codec->opaque = &hosts_codec->width;
  testing::internal::CaptureStderr();
  Rewrite(source, folder / "out.mp4");
  av_log(hosts_codec.get(), AV_LOG_ERROR, "EOI missing in the host\n");
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::MatchesRegex("[^\n]*EOI missing in the host\n[^\n]*"));
}

TEST(VideoWriter, KeepsSoundInStepAcrossAJoin) {
  const ScratchFolder folder;
  for (const char* codec : {"aac", "mp2"}) {
    const std::string part = ReadFile(WriteFlashAndBeep(folder / "part.ts", {"-c:v", "libx264", "-c:a", codec}));
    WriteFile(folder / "joined.ts", part + part + part);
    ASSERT_NO_FATAL_FAILURE(Rewrite(folder / "joined.ts", folder / "out.mp4"));
    const auto [flash, beep] = FlashAndBeepTimes(folder / "out.mp4");
    EXPECT_NEAR(flash, 2.6, 0.002);
    EXPECT_NEAR(beep, 2.6, 0.03) << codec;  // A packet's length.
  }
}

TEST(VideoWriter, CopiesSoundBitForBit) {
  const ScratchFolder folder;
  ASSERT_NO_FATAL_FAILURE(Rewrite(SamplePath("realshort.mp4"), folder / "out.mp4"));
  const auto sound = [](const std::string& file) {
    return Ffmpeg({"-i", file, "-vn", "-c", "copy", "-f", "adts", "-"});
  };
  EXPECT_TRUE(sound(folder / "out.mp4") == sound(SamplePath("realshort.mp4")));
}

TEST(VideoWriter, KeepsMegabytesOfSoundThatOutlastThePictures) {
  const ScratchFolder folder;
  const std::string source =
      WriteFlashAndBeep(folder / "in.mov", {"-af", "aloop=3:44100", "-ar", "192000", "-ac", "2", "-c:a", "pcm_f64le"});
  ASSERT_NO_FATAL_FAILURE(Rewrite(source, folder / "out.mp4"));
  EXPECT_NEAR(FlashAndBeepTimes(folder / "out.mp4").second, 3.6, 0.005);
}

TEST(VideoWriter, KeepsTimesColoursAndOddSizes) {
  const ScratchFolder folder;
  const std::string file = folder / "http:%d é.mp4";
  const cv::Mat3b photo = DecodeWithFfmpeg(SamplePath("astronaut.png"), {255, 143}, 1).at(0);
  const std::vector<double> times = {0, 0.033367, 0.05, 0.750001, 0.8};
  for (const auto& [matrix, tag] : {std::pair{ColorMatrix::kBt601, "smpte170m"}, {ColorMatrix::kBt709, "bt709"}}) {
    ASSERT_OK_AND_ASSIGN(const auto writer, VideoWriter::Open(file, nullptr, {.threads = 2}));
    const Picture picture = RenderI420(Picture::FromMat(photo), photo.size(), matrix);
    for (const double time : times) ASSERT_OK(writer->Write({picture, Timestamp(std::lround(time * 1e6))}));
    ASSERT_OK(writer->Finish());

    EXPECT_THAT(Probe(file, "v", "stream=codec_name,width,height,pix_fmt,color_range,color_space"),
                ElementsAre("h264", "256", "144", "yuv420p", "tv", tag));
    EXPECT_LE(std::stoi(Probe(file, "v", "stream=level").at(0)), 30);
    EXPECT_THAT(ProbeTimes(file), TimesNear(times, 1e-7));
    EXPECT_LT(ReadFile(file).find("moov"), ReadFile(file).find("mdat"));
    const cv::Mat3b shown = DecodeWithFfmpeg(file, {256, 144}, 1).at(0)({0, 0, 255, 143});
    EXPECT_LT(MeanDifference(shown, photo), 6);
    EXPECT_LT(cv::norm(cv::mean(shown) - cv::mean(photo)), 1);  // The wrong matrix gives 4.
  }
}

TEST(VideoWriter, LeavesNoFileUnlessItFinishes) {
  const ScratchFolder folder;
  const TimedPicture frame = {RenderI420(Picture::FromMat(cv::Mat1b(16, 16, 99)), {16, 16}, ColorMatrix::kBt709)};
  ASSERT_OK_AND_ASSIGN(auto writer, VideoWriter::Open(folder / "out.mp4", nullptr, {}));
  EXPECT_THAT(writer->Finish(), StatusIs(absl::StatusCode::kFailedPrecondition, "no picture"));
  ASSERT_OK(writer->Write(frame));
  EXPECT_THAT(writer->Write(frame), StatusIs(absl::StatusCode::kInvalidArgument, "must rise"));
  writer.reset();
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(VideoWriter, StartsNoThreadWhenGivenOne) {
  const ScratchFolder folder;
  const auto threads = [] { return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task")); };
  const auto before = threads();
  ASSERT_OK_AND_ASSIGN(const auto reader, MediaReader::Open(SamplePath("realshort.mp4"), {.threads = 1}));
  ASSERT_OK_AND_ASSIGN(const auto writer, VideoWriter::Open(folder / "out.mp4", reader->KeepSound(), {.threads = 1}));
  ASSERT_OK_AND_ASSIGN(const std::optional<TimedPicture> frame, reader->Next());
  ASSERT_OK(writer->Write(frame.value()));
  EXPECT_LE(threads(), before);
}

TEST(EncodePng, IsLossless) {
  const ScratchFolder folder;
  const cv::Mat3b photo = DecodeWithFfmpeg(SamplePath("chelsea.png"), {451, 300}, 1).at(0)({3, 5, 101, 77});
  ASSERT_OK_AND_ASSIGN(const std::string png, EncodePng(photo));
  WriteFile(folder / "out.png", png);
  EXPECT_EQ(MeanDifference(DecodeWithFfmpeg(folder / "out.png", photo.size(), 1).at(0), photo), 0);
}

}  // namespace
}  // namespace fovea
