#include "src/media/read/decode.h"
#include "tests/media/reading.h"

namespace fovea {
namespace {

void ExpectSamePictures(const Reading& actual, const Reading& expected, double tolerance) {
  ASSERT_OK(actual.status);
  ASSERT_EQ(actual.frames.size(), expected.frames.size());
  EXPECT_EQ(actual.info.still, expected.info.still);
  EXPECT_FALSE(actual.info.live);
  EXPECT_EQ(actual.frames[0].picture.geometry.DisplaySize(), expected.frames[0].picture.geometry.DisplaySize());
  for (size_t i = 0; i < actual.frames.size(); ++i) {
    EXPECT_LE(MeanDifference(Thumbnail(actual.frames[i].picture), Thumbnail(expected.frames[i].picture)), tolerance)
        << "frame " << i;
  }
}

class EachKind : public testing::TestWithParam<MediaKind> {};

TEST_P(EachKind, ReadsLikeThePlainFileFromDiskPipeAndMemory) {
  const MediaKind& kind = GetParam();
  const ScratchFolder folder;
  const MediaPair pair = kind.write(folder.path());
  const Reading plain = ReadAll(pair.plain);
  ASSERT_EQ(plain.frames.size(), kind.still ? 1 : kPlainClipFrames);
  EXPECT_EQ(plain.info.still, kind.still);

  const Reading file = ReadAll(pair.file);
  ASSERT_NO_FATAL_FAILURE(ExpectSamePictures(file, plain, kind.tolerance));
  if (kind.same_times) {
    EXPECT_THAT(file.Times(), TimesNear(plain.Times(), 1e-3));
  }

  const Reading piped = ReadAll(Pipe(pair.file).path(), {.threads = 3});
  ExpectSamePictures(piped, file, 0);
  EXPECT_EQ(piped.Times(), file.Times());

  if (kind.still) {
    ASSERT_OK_AND_ASSIGN(const Picture decoded, DecodeStill(ReadFile(pair.file), {}));
    ExpectSamePictures({.info = file.info, .frames = {{decoded}}}, file, 0);
    ASSERT_OK_AND_ASSIGN(const StillFacts facts, InspectStill(ReadFile(pair.file)));
    const cv::Size size = facts.size;
    EXPECT_EQ(size, decoded.geometry.DisplaySize());
  }
}

INSTANTIATE_TEST_SUITE_P(Media, EachKind, testing::ValuesIn(MediaKinds()), testing::PrintToStringParamName());

TEST(MediaReader, GivesThePixelsThatFfmpegGives) {
  const std::string clip = SamplePath("realshort.mp4");
  std::string samples;
  for (const TimedPicture& frame : ReadAll(clip).frames) {
    for (const cv::Mat& plane : frame.picture.planes) {
      EXPECT_EQ(plane.u, nullptr) << "the plane is a copy";
      samples.append(plane.clone().ptr<char>(), plane.total());
    }
  }
  EXPECT_TRUE(samples == Ffmpeg({"-i", clip, "-fps_mode", "passthrough", "-f", "rawvideo", "-"}));
}

TEST(MediaReader, GivesTheTimesThatFfprobeGives) {
  const ScratchFolder folder;
  const std::string clip = WriteMediaKind("VariableRate", folder.path()).file;
  const std::vector<double> times = ProbeTimes(clip);
  ASSERT_GT(times.at(7) - times.at(6), 5 * (times.at(2) - times.at(1)) / 2);
  EXPECT_THAT(ReadAll(clip).Times(), TimesNear(times, 1e-6));
}

TEST(MediaReader, AssumesTwentyFiveFramesASecondWhereNothingSays) {
  const ScratchFolder folder;
  const Reading reading = ReadAll(Convert(SamplePath("realshort.mp4"), "-an -c copy", folder / "untimed.h264"));
  EXPECT_DOUBLE_EQ(reading.Times().at(25), 1);
}

TEST(MediaReader, MakesRepeatedTimesRise) {
  const ScratchFolder folder;
  const std::string clip =
      Convert(WritePlainClip(folder.path()), "-c:v mjpeg -bsf:v setts=ts=100*floor(N/2)", folder / "repeats.mkv");
  const std::vector<double> stored = ProbeTimes(clip);
  ASSERT_EQ(stored.at(0), stored.at(1));
  const std::vector<double> times = ReadAll(clip).Times();
  EXPECT_THAT(times, TimesNear(stored, 2e-3));
  EXPECT_EQ(std::ranges::adjacent_find(times, std::greater_equal()), times.end());
}

TEST(MediaReader, RemovesTheCombFromFlaggedFramesAlone) {
  const ScratchFolder folder;
  const std::string plain = WritePlainClip(folder.path());
  const auto comb = [](const Reading& reading) {
    const cv::Mat& luma = reading.frames.at(2).picture.planes[0];
    return MeanDifference(luma.rowRange(1, luma.rows), luma.rowRange(0, luma.rows - 1));
  };
  const std::string weave = "-vf tinterlace=interleave_top,setfield=";
  const Reading flagged = ReadAll(Convert(plain, weave + "tff -f yuv4mpegpipe", folder / "fields.y4m"));
  const Reading unflagged = ReadAll(Convert(plain, weave + "prog -f yuv4mpegpipe", folder / "frames.y4m"));
  EXPECT_EQ(flagged.Times(), unflagged.Times());
  EXPECT_LT(comb(flagged), 1.1 * comb(ReadAll(plain)));
  EXPECT_GT(comb(unflagged), 1.5 * comb(ReadAll(plain)));
}

TEST(MediaReader, TakesAnAnimatedPngAndARowOfPicturesForAVideo) {
  const ScratchFolder folder;
  const std::string clip = WritePlainClip(folder.path());
  for (const char* options :
       {"-f apng", "-c:v png -f image2pipe", "-c:v bmp -f image2pipe", "-c:v ppm -f image2pipe"}) {
    EXPECT_EQ(ReadAll(Convert(clip, options, folder / "moving")).frames.size(), kPlainClipFrames) << options;
  }
}

TEST(MediaReader, TakesARowOfJpegsForAVideo) {
  const ScratchFolder folder;
  const Reading reading = ReadAll(Convert(WritePlainClip(folder.path()), "-f mjpeg", folder / "camera.mjpg"));
  EXPECT_OK(reading.status);
  EXPECT_FALSE(reading.info.still);
  EXPECT_EQ(reading.frames.size(), kPlainClipFrames);
}

}  // namespace
}  // namespace fovea
