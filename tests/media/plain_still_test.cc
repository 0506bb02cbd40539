#include "src/media/plain_still.h"

#include "fovea/base/spare_threads.h"
#include "fovea/media/png_bands.h"
#include "fovea/media/writer.h"
#include "tests/media/reading.h"

namespace fovea {
namespace {

TEST(PlainStill, GivesTheSamplesThatFfmpegGivesForAJpegOfAnySize) {
  const ScratchFolder folder;
  for (const char* size : {"1x1", "17x33", "64x32", "255x143"}) {
    const std::string file = Convert(SamplePath("chelsea.png"),
                                     fmt::format("-vf scale=s={},setsar=1 -pix_fmt yuvj420p", size), folder / "a.jpg");
    const std::optional<Picture> picture = ReadPlainStill(file, {});
    ASSERT_TRUE(picture) << size;
    std::string expected = Ffmpeg({"-i", file, "-f", "rawvideo", "-"});
    ASSERT_EQ(picture->ByteSize(), expected.size());
    for (char* samples = expected.data(); const cv::Mat& plane : picture->planes) {
      EXPECT_LE(cv::norm(plane, cv::Mat(plane.size(), CV_8U, samples), cv::NORM_INF), 1) << size;  // Of rounding.
      samples += plane.total();
    }
  }
}

TEST(PlainStill, ShowsWhatFfmpegShows) {
  const ScratchFolder folder;
  const cv::Size size(255, 143);
  for (const auto& [format, name, tolerance] : {std::tuple("yuvj422p", "a.jpg", 2.0),
                                                {"yuvj444p", "a.jpg", 2.0},
                                                {"yuv420p -strict -1", "a.jpg", 2.0},
                                                {"rgb24", "a.png", 0},
                                                {"gray", "a.png", 0},
                                                {"ya8", "a.png", 0},
                                                {"monob", "a.png", 0},
                                                {"pal8", "a.png", 0}}) {
    const std::string file = Convert(SamplePath("chelsea.png"),
                                     fmt::format("-vf scale=255:143,setsar=1 -pix_fmt {}", format), folder / name);
    const std::optional<Picture> picture = ReadPlainStill(file, {});
    ASSERT_TRUE(picture) << format;
    EXPECT_LE(MeanDifference(Render(*picture, size), DecodeWithFfmpeg(file, size, 1).at(0)), tolerance) << format;
  }
}

TEST(PlainStill, LeavesWidePixelsAndAnimationsToLibav) {
  const ScratchFolder folder;
  for (const char* name : {"wide.jpg", "wide.png"}) {
    const Reading wide = ReadAll(Convert(SamplePath("chelsea.png"), "-vf scale=50:40,setsar=2", folder / name));
    EXPECT_EQ(wide.frames.at(0).picture.geometry.DisplaySize(), cv::Size(100, 40)) << name;
  }
  const std::string clip = WritePlainClip(folder.path());
  for (const char* options : {"-f apng", "-c:v png -f image2pipe"}) {
    EXPECT_EQ(ReadAll(Convert(clip, options, folder / "moving")).frames.size(), kPlainClipFrames) << options;
  }
}

TEST(EncodePng, JoinsBandsOfNoiseAndOfOneColourFromSeveralThreads) {
  const ScratchFolder folder;
  cv::Mat3b picture(500, 701, cv::Vec3b(9, 99, 199));
  cv::RNG(1).fill(picture.rowRange(50, 300), cv::RNG::UNIFORM, 0, 256);
  const SpareThreads spare(3);
  ASSERT_OK_AND_ASSIGN(const std::string png, EncodePng(picture));
  WriteFile(folder / "out.png", png);
  const std::string decoded =
      Ffmpeg({"-err_detect", "crccheck+explode", "-i", folder / "out.png", "-pix_fmt", "bgr24", "-f", "rawvideo", "-"});
  EXPECT_TRUE(decoded == std::string_view(picture.ptr<char>(), 3 * picture.total()));
  EXPECT_TRUE(DecodePlainPng(png, {})) << "libpng checks the stream's sum";
}

TEST(EncodePng, PacksAPhotoWithValuesThatItsSampledRowsLack) {
  cv::Mat3b photo = DecodeWithFfmpeg(SamplePath("chelsea.png"), {901, 600}, 1).at(0);
  cv::Mat3b grain(photo.size());
  cv::RNG(1).fill(grain, cv::RNG::UNIFORM, 0, 4);
  photo += grain;
  cv::RNG(2).fill(photo.rowRange(1, 2), cv::RNG::UNIFORM, 0, 256);
  ASSERT_OK_AND_ASSIGN(const std::string png, EncodePng(photo));
  EXPECT_LT(png.size(), 2 * photo.total());
  const std::optional<PlainStill> decoded = DecodePlainPng(png, {});
  ASSERT_TRUE(decoded);
  EXPECT_EQ(cv::norm(decoded->picture.planes[0], photo, cv::NORM_INF), 0);
}

TEST(WritePng, StopsWritingAtTheFirstError) {
  const cv::Mat3b picture = cv::Mat3b::zeros(600, 600);
  int calls = 0;
  const auto append = [&](std::string_view) { return ++calls == 2 ? absl::DataLossError("full") : absl::OkStatus(); };
  EXPECT_THAT(WritePng(
                  picture.size(), [&](cv::Range rows) { return picture.rowRange(rows); }, append),
              StatusIs(absl::StatusCode::kDataLoss, "full"));
  EXPECT_EQ(calls, 2);
}

}  // namespace
}  // namespace fovea
