#include "tests/media/reading.h"

namespace fovea {
namespace {

using absl::StatusCode;

struct Packaging {
  std::string file;
  std::string options;
};

void PrintTo(const Packaging& packaging, std::ostream* out) { *out << packaging.file; }

std::string TestName(const testing::TestParamInfo<Packaging>& info) {
  std::string name = info.param.file;
  std::ranges::replace(name, '.', '_');
  return name;
}

class CutVideo : public testing::TestWithParam<Packaging> {};

TEST_P(CutVideo, YieldsItsFramesAndThenDataLoss) {
  const ScratchFolder folder;
  const std::string file = Convert(SamplePath("realshort.mp4"), "-s 96x64 -fps_mode passthrough " + GetParam().options,
                                   folder / GetParam().file);
  const Reading whole = ReadAll(file);
  ASSERT_OK(whole.status);
  EXPECT_OK(ReadAll(Pipe(file).path()).status);

  const std::string bytes = ReadFile(file);
  std::vector<size_t> starts;
  for (const std::string& start : Probe(file, "v", "packet=pos")) starts.push_back(std::stoul(start));
  // Where the cuts fall within a packet does not depend on the encoder: in its header, in its data, and near its end.
  const size_t start = starts.at(22), next = starts.at(23);
  for (const size_t length : {start + 3, (start + next) / 2 | 1, next - 3}) {
    SCOPED_TRACE(length - start);
    WriteFile(file, bytes.substr(0, length));
    for (const Reading& cut : {ReadAll(file), ReadAll(Pipe(file).path(), {.threads = 2})}) {
      EXPECT_THAT(cut.status, StatusIs(StatusCode::kDataLoss, "truncated"));
      EXPECT_THAT(cut.status, StatusIs(StatusCode::kDataLoss, fmt::format("read {} frames", cut.frames.size())));
      ASSERT_GT(cut.frames.size(), whole.frames.size() / 5);
      EXPECT_EQ(MeanDifference(cut.frames[5].picture.planes[0], whole.frames[5].picture.planes[0]), 0);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Media, CutVideo,
    testing::Values(Packaging{"indexed.mp4", "-movflags faststart"},
                    Packaging{"fragments.mp4", "-an -g 9 -crf 5 -movflags frag_keyframe+empty_moov"},
                    Packaging{"clip.mkv", "-c:a copy"},
                    Packaging{"clip.webm", "-c:v libvpx -deadline realtime -c:a libopus"},
                    Packaging{"clip.avi", "-c:v mpeg4 -q:v 2"}, Packaging{"clip.ts", "-c:v libx264"},
                    Packaging{"clip.flv", "-c:v libx264 -c:a copy"}, Packaging{"clip.y4m", ""},
                    Packaging{"clip.gif", ""}),
    TestName);

class WholeVideo : public testing::TestWithParam<Packaging> {};

TEST_P(WholeVideo, IsNotCalledTruncated) {
  const ScratchFolder folder;
  const std::string source =
      Convert(SamplePath("realshort.mp4"), "-s 96x64 -g 10 -x264-params open-gop=1:repeat-headers=1 -c:a copy",
              folder / "source.mp4");
  const std::string file = Convert(source, GetParam().options, folder / GetParam().file);
  const Reading reading = ReadAll(file);
  EXPECT_OK(reading.status);
  EXPECT_EQ(reading.frames.size(), Probe(file, "v", "frame=key_frame").size());
}

INSTANTIATE_TEST_SUITE_P(Media, WholeVideo,
                         testing::Values(Packaging{"long_sound.mp4", "-c:v copy -af apad=pad_dur=2"},
                                         Packaging{"long_sound.mkv", "-c:v copy -af apad=pad_dur=2"},
                                         Packaging{"edit_list.mp4", "-c copy -output_ts_offset -0.5"},
                                         Packaging{"copied_cut.mp4", "-ss 0.2 -t 0.7 -c copy"},
                                         Packaging{"no_key_frame_first.ts", "-ss 0.1 -c copy -copyinkf"},
                                         Packaging{"streamed.mkv", "-c copy -seekable 0"},
                                         Packaging{"streamed.avi", "-c:v mpeg4 -seekable 0"},
                                         Packaging{"skipping.avi", "-vf select=lt(mod(n\\,9)\\,2) -c:v mpeg4"},
                                         Packaging{"bluray.m2ts", "-c:v copy"}, Packaging{"disc.mpg", "-r 30"}),
                         TestName);

TEST(MediaReader, NoticesACutBetweenTwoPackets) {
  const ScratchFolder folder;
  const std::string plain = WritePlainClip(folder.path());
  for (const auto& [name, before_data] : {std::pair{"cut.mp4", 0}, std::pair{"cut.avi", 8}, std::pair{"cut.flv", 0}}) {
    const std::string file = Convert(plain, "-c:v libx264 -bf 0 -movflags faststart", folder / name);
    WriteFile(file, ReadFile(file).substr(0, std::stoul(Probe(file, "v", "packet=pos").at(5)) - before_data));
    EXPECT_THAT(ReadAll(file).status, StatusIs(StatusCode::kDataLoss, "truncated: read 5 frames")) << name;
  }
}

TEST(MediaReader, NoticesATransportStreamThatEndsWithinAPictureOrItsSound) {
  const ScratchFolder folder;
  const std::string whole = Convert(SamplePath("realshort.mp4"), "-c copy", folder / "whole.ts");
  for (const char* stream : {"v", "a"}) {
    std::vector<std::string> starts = Probe(whole, stream, "packet=pos");
    std::erase(starts, "N/A");
    WriteFile(folder / "cut.ts", ReadFile(whole).substr(0, std::stoul(starts.at(starts.size() / 2)) + 2 * 188));
    for (const int threads : {1, 3}) {
      EXPECT_THAT(ReadAll(folder / "cut.ts", {.threads = threads}).status, StatusIs(StatusCode::kDataLoss, "truncated"))
          << stream << threads;
    }
  }
}

TEST(MediaReader, KeepsHoursBetweenTwoFrames) {
  const ScratchFolder folder;
  const std::string plain = WritePlainClip(folder.path());
  for (const char* name : {"gap.mkv", "gap.mp4", "gap.flv"}) {
    // FFmpeg 7 leaves the last frame without a duration, and would hide it behind an edit list.
    const Reading reading = ReadAll(
        Convert(plain, "-vf setpts=PTS+gte(N\\,4)*18000/TB -fps_mode passthrough -c:v libx264 -bf 0 -use_editlist 0",
                folder / name));
    EXPECT_OK(reading.status);
    EXPECT_THAT(reading.Times(), TimesNear({0, 0.05, 0.1, 0.15, 18'000.2, 18'000.25, 18'000.3, 18'000.35}, 1e-3))
        << name;
  }
}

TEST(MediaReader, GivesABareAv1StreamThatStatesNoRate25FramesASecond) {
  const ScratchFolder folder;
  const Reading reading = ReadAll(
      Convert(WritePlainClip(folder.path()), "-s 64x48 -frames:v 4 -c:v libaom-av1 -cpu-used 8", folder / "bare.obu"));
  EXPECT_OK(reading.status);
  EXPECT_THAT(reading.Times(), TimesNear({0, 0.04, 0.08, 0.12}, 1e-6));
}

TEST(MediaReader, ShowsAGifsFrameOfTenMillisecondsAsLongAsABrowserDoes) {
  const ScratchFolder folder;
  for (const auto& [rate, step] : {std::pair(100, 0.1), {50, 0.02}}) {
    Ffmpeg({"-f", "lavfi", "-i", fmt::format("testsrc=s=32x32:r={}", rate), "-frames:v", "3", folder / "fast.gif"});
    for (const Reading& reading : {ReadAll(folder / "fast.gif"), ReadAll(Pipe(folder / "fast.gif").path())}) {
      ASSERT_OK(reading.status);
      EXPECT_THAT(reading.Times(), TimesNear({0, step, 2 * step}, 1e-6));
      EXPECT_NEAR(Seconds(reading.info.duration.value()), 3 * step, 1e-6);
    }
  }
}

TEST(MediaReader, ReadsAGifThatLacksOnlyItsTrailer) {
  const ScratchFolder folder;
  const std::string file = Convert(WritePlainClip(folder.path()), "", folder / "clip.gif");
  const std::string bytes = ReadFile(file);
  ASSERT_EQ(bytes.back(), ';');
  WriteFile(file, bytes.substr(0, bytes.size() - 1));
  const Reading reading = ReadAll(file);
  EXPECT_OK(reading.status);
  EXPECT_EQ(reading.frames.size(), kPlainClipFrames);
}

TEST(MediaReader, ReadsPastDamageAndThenReportsIt) {
  const ScratchFolder folder;
  const std::string file = Convert(WritePlainClip(folder.path()), "-g 1", folder / "damaged.mp4");
  WriteFile(file, ReadFile(file).replace(std::stoul(Probe(file, "v", "packet=pos").at(3)), 64, 64, '\xFF'));
  const Reading reading = ReadAll(file);
  EXPECT_EQ(reading.frames.size(), kPlainClipFrames - 1);
  EXPECT_THAT(reading.status, StatusIs(StatusCode::kDataLoss, "damaged after"));
}

TEST(MediaReader, RefusesACutStill) {
  for (const char* kind : {"ExifJpeg1", "ProgressiveJpeg", "SixteenBitPng", "Webp", "Bmp"}) {
    const ScratchFolder folder;
    const std::string file = WriteMediaKind(kind, folder.path()).file;
    const std::string bytes = ReadFile(file);
    // A progressive JPEG that is cut between two scans decodes without an error.
    const size_t length = std::string(kind) == "ProgressiveJpeg" ? bytes.rfind("\xFF\xDA") : bytes.size() / 2;
    WriteFile(file, bytes.substr(0, length));
    const Reading reading = ReadAll(file);
    EXPECT_THAT(reading.status, StatusIs(StatusCode::kDataLoss, "truncated")) << kind;
    EXPECT_TRUE(reading.frames.empty());
  }
}

TEST(MediaReader, SaysWhatIsWrongAndPrintsNothing) {
  const ScratchFolder folder;
  const auto holding = [&](const std::string& name, const std::string& bytes) {
    WriteFile(folder / name, bytes);
    return folder / name;
  };
  const std::string clip = WritePlainClip(folder.path());
  const std::string song = folder / "song.mp3";
  Ffmpeg({"-i", SamplePath("realshort.mp4"), "-i", SamplePath("chelsea.png"), "-map", "0:a", "-map", "1", song});
  const std::vector<std::tuple<std::string, StatusCode, std::string>> cases = {
      {folder / "absent.mp4", StatusCode::kNotFound, "absent.mp4: there is no such file"},
      {folder.path(), StatusCode::kInvalidArgument, "folder"},
      {holding("empty.mp4", ""), StatusCode::kInvalidArgument, "empty"},
      {holding("notes.txt", std::string(3000, 'a')), StatusCode::kInvalidArgument, "not a video or a still"},
      {song, StatusCode::kInvalidArgument, "sound but no video"},
      {holding("unfinished.mp4", ReadFile(clip).substr(0, 9000)), StatusCode::kDataLoss, "index (the moov atom)"},
      {holding("list.mp4", "ffconcat version 1.0\nfile plain.mp4\n"), StatusCode::kInvalidArgument, "refers to other"},
      {"/dev/null", StatusCode::kFailedPrecondition, "as a camera"},
      {"subfile://plain.mp4", StatusCode::kInvalidArgument, "not supported"}};
  testing::internal::CaptureStderr();
  for (const auto& [input, code, text] : cases) EXPECT_THAT(ReadAll(input).status, StatusIs(code, text)) << input;
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace fovea
