#include <fstream>

#include "src/media/read/decode.h"
#include "tests/media/reading.h"

namespace fovea {
namespace {

auto IsTooLarge(const std::string& size) { return StatusIs(absl::StatusCode::kResourceExhausted, size); }

// How far `work` raises the resident memory of this process at its peak.
int64_t PeakGrowthMebibytes(const std::function<void()>& work) {
  const auto peak = [] {
    const std::string status = ReadFile("/proc/self/status");
    return std::stoll(status.substr(status.find("VmHWM:") + 6)) / 1024;
  };
  std::ofstream("/proc/self/clear_refs") << "5";  // Resets the peak.
  const int64_t before = peak();
  work();
  return peak() - before;
}

TEST(MediaLimits, AreExactInEveryContainer) {
  const ScratchFolder folder;
  const std::string plain = Convert(WritePlainClip(folder.path()), "-s 250x138 -vf setsar=1", folder / "uneven.mp4");
  for (const std::string& file :
       {plain, Convert(plain, "-c copy", folder / "clip.ts"), Convert(plain, "-c copy", folder / "clip.flv"),
        Convert(plain, "-frames:v 1", folder / "still.png")}) {
    SCOPED_TRACE(file);
    EXPECT_OK(ReadAll(file, {.limits = {.max_side = 250, .max_pixels = 250 * 138}}).status);
    EXPECT_THAT(ReadAll(file, {.limits = {.max_side = 249}}).status, IsTooLarge("250x138"));
    EXPECT_THAT(ReadAll(file, {.limits = {.max_pixels = 250 * 138 - 1}}).status, IsTooLarge("250x138"));
  }
}

TEST(MediaLimits, AdmitAPhotoOf200MegapixelsButNoSuchVideo) {
  EXPECT_OK(FrameLimits().Check(16320, 12240));
  EXPECT_THAT(FrameLimits().ForVideo().Check(16320, 12240), IsTooLarge("64000000 pixels"));
  const ScratchFolder folder;
  const std::string clip = WritePlainClip(folder.path());
  const ReaderOptions options = {.limits = {.max_video_pixels = 1000}};
  EXPECT_THAT(ReadAll(clip, options).status, IsTooLarge("256x144"));
  EXPECT_OK(ReadAll(Convert(clip, "-frames:v 1", folder / "still.png"), options).status);
}

TEST(MediaLimits, AShrunkPictureFitsAMessage) {
  const Picture large = Picture::FromMat(cv::Mat4b::zeros(7200, 7200));
  ASSERT_GT(large.ByteSize(), kMaxShrunkBytes);
  EXPECT_EQ(Shrink(large, 11264).size, cv::Size(3600, 3600));
}

TEST(MediaLimits, StopAStreamThatGrows) {
  const ScratchFolder folder;
  const std::string file = WriteMediaKind("SizeChange", folder.path()).file;
  for (const int threads : {1, 3}) {
    const Reading reading = ReadAll(file, {.limits = {.max_side = 300}, .threads = threads});
    EXPECT_THAT(reading.status, IsTooLarge("384x216"));
    EXPECT_THAT(reading.frames.size(), testing::AllOf(testing::Ge(2), testing::Le(4)));
  }
}

TEST(MediaLimits, RefuseAStillThatClaimsAHugeSize) {
  const ScratchFolder folder;
  std::string jpeg = ReadFile(Convert(SamplePath("chelsea.png"), "", folder / "small.jpg"));
  std::string png = ReadFile(SamplePath("chelsea.png"));
  for (const int side : {16'000, 60'000}) {
    const std::string length = {static_cast<char>(side >> 8), static_cast<char>(side)};
    jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, length + length);
    png.replace(18, 2, length).replace(22, 2, length);
    for (const std::string& bytes : {jpeg, png}) {
      WriteFile(folder / "huge", bytes);
      const auto refuse = [&] {
        EXPECT_THAT(ReadAll(folder / "huge").status, IsTooLarge(fmt::format("{0}x{0}", side)));
        EXPECT_THAT(DecodeStill(bytes, {}), IsTooLarge(fmt::format("{0}x{0}", side)));
        EXPECT_EQ(InspectStill(bytes).value_or(StillFacts()).size, cv::Size(side, side));
      };
      EXPECT_LT(PeakGrowthMebibytes(refuse), 30);
    }
  }
}

TEST(MediaLimits, HoldWhileAContainerWithoutAHeaderIsProbed) {
  const ScratchFolder folder;
  const std::string file = folder / "large.flv";
  Ffmpeg({"-f", "lavfi", "-i", "color=s=6000x6000", "-frames:v", "1", "-c:v", "libx264", "-preset", "ultrafast",
          "-flvflags", "no_metadata", file});
  const auto refuse = [&] {
    EXPECT_THAT(ReadAll(file, {.limits = {.max_side = 2000}}).status, IsTooLarge("6000x6000"));
  };
  EXPECT_LT(PeakGrowthMebibytes(refuse), 30);  // The picture takes 51.
}

}  // namespace
}  // namespace fovea
