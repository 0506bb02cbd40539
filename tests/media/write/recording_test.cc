#include "src/media/write/writer.h"
#include "tests/media/write/transcoding.h"

namespace fovea {
namespace {

// Four seconds at an uneven rate, and sound with a gap.
std::string WriteUnevenClip(const std::string& file, std::vector<std::string> options) {
  options.insert(options.begin(), {"-f", "lavfi", "-i", "testsrc=s=64x48:r=20:d=4,select='lt(mod(n*n,7),3)'", "-f",
                                   "lavfi", "-i", "sine=r=48000:d=4,aselect='not(between(t,0.9,2.2))'"});
  options.insert(options.end(), {"-fps_mode", "vfr", "-c:v", "libx264", "-pix_fmt", "yuv420p", file});
  Ffmpeg(options);
  return file;
}

void ExpectRecordedAsWritten(const std::string& input, std::optional<OutputCodec> codec = std::nullopt) {
  const ScratchFolder folder;
  TranscodeOptions options = kQuickAndFine;
  options.codec = codec;
  ASSERT_OK(RecordAll(input, folder / "recorded.mp4", options));
  ASSERT_OK(TranscodeAll(input, folder / "written.mp4", options));
  EXPECT_FALSE(std::filesystem::exists(folder / "recorded.unfinished.mp4"));
  const std::string bytes = ReadFile(folder / "recorded.mp4");
  EXPECT_LT(bytes.find("moov"), bytes.find("mdat"));
  EXPECT_EQ(bytes.find("mvex"), std::string::npos);  // It announces fragments.
  const std::string entries =
      "packet=pts,dts,size,flags:stream=codec_tag_string,start_pts,duration_ts,extradata_size:stream_tags:chapter";
  for (const char* streams : {"v", "a:0", "a:1", "a:2", "a:3", "s"}) {
    EXPECT_EQ(Probe(folder / "recorded.mp4", streams, entries), Probe(folder / "written.mp4", streams, entries))
        << streams;
  }
  EXPECT_OK(ReadAll(folder / "recorded.mp4").status);
}

TEST(RecordedVideo, EndsAsTheSamePlainFileAsOneThatIsWrittenDirectly) {
  const ScratchFolder folder;
  WriteFile(folder / "cues.srt", "1\n00:00:00,500 --> 00:00:00,900\nOne\n\n2\n00:00:03,000 --> 00:00:03,500\nTwo\n");
  ExpectRecordedAsWritten(WriteUnevenClip(folder / "rich.mkv", {"-i",
                                                                folder / "cues.srt",
                                                                "-map",
                                                                "0",
                                                                "-map",
                                                                "1",
                                                                "-map",
                                                                "1",
                                                                "-map",
                                                                "1",
                                                                "-map",
                                                                "1",
                                                                "-map",
                                                                "2",
                                                                "-c:a:0",
                                                                "ac3",
                                                                "-c:a:1",
                                                                "libopus",
                                                                "-c:a:2",
                                                                "flac",
                                                                "-c:a:3",
                                                                "pcm_s16le",
                                                                "-metadata:s:a:1",
                                                                "language=fra"}));
}

TEST(RecordedVideo, EndsSoAlsoAsHevcWithTheSoundOfABroadcast) {
  const ScratchFolder folder;
  ExpectRecordedAsWritten(WriteUnevenClip(folder / "broadcast.ts", {"-c:a", "aac"}), OutputCodec::kHevc);
}

TEST(RecordedVideo, IsAlwaysPlayableAndStaysUnlessItIsFinished) {
  const ScratchFolder folder;
  const std::string input = WriteUnevenClip(folder / "in.ts", {"-c:a", "aac"});
  const std::string unfinished = folder / "out.unfinished.mp4";
  WriteFile(folder / "out.mp4", "earlier");
  ASSERT_OK_AND_ASSIGN(auto reader, MediaReader::Open(input, {}));
  ASSERT_OK_AND_ASSIGN(auto writer, VideoWriter::Open(folder / "out.mp4", reader->KeepSound(), {.recording = true}));
  EXPECT_TRUE(absl::IsAlreadyExists(VideoWriter::Open(folder / "out.mp4", nullptr, {.recording = true}).status()));
  std::vector<double> times;
  while (const std::optional<TimedPicture> next = reader->Next().value()) {
    ASSERT_OK(writer->Write({RenderI420(next->picture, {64, 48}, ColorMatrix::kBt601), next->time}));
    times.push_back(Seconds(next->time));
  }
  const Reading so_far = ReadAll(unfinished);
  EXPECT_OK(so_far.status);
  ASSERT_GT(so_far.frames.size(), times.size() / 2);
  times.resize(so_far.frames.size());
  EXPECT_THAT(so_far.Times(), TimesNear(times, 1e-6));
  EXPECT_GT(Probe(unfinished, "a", "frame=pts").size(), 50);
  writer.reset();
  EXPECT_GE(ReadAll(unfinished).frames.size(), times.size());
  EXPECT_EQ(ReadFile(folder / "out.mp4"), "earlier");
}

TEST(RecordedVideo, DoesNotTakeAPipesChaptersForSubtitles) {
  const ScratchFolder folder;
  WriteFile(folder / "chapters", ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1\nSTART=0\nEND=4\ntitle=All\n");
  const Pipe pipe(WriteUnevenClip(folder / "in.mp4", {"-i", folder / "chapters", "-movflags", "faststart"}));
  ASSERT_OK(RecordAll(pipe.path(), folder / "out.mp4"));
  EXPECT_THAT(Probe(folder / "out.mp4", "s", "stream=index:chapter_tags=title"), testing::ElementsAre("All"));
}

TEST(RecordedVideo, LeavesNothingWithoutAPicture) {
  const ScratchFolder folder;
  ASSERT_OK(VideoWriter::Open(folder / "out.mp4", nullptr, {.recording = true}));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace fovea
