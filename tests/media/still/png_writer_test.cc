#include "src/media/still/png_writer.h"

#include <png.h>

#include <opencv2/imgproc.hpp>

#include "src/base/parallel.h"
#include "src/frame/tiled_image.h"
#include "tests/media/still/stills.h"

namespace fovea {
namespace {

TEST(EncodePng, JoinsBandsOfNoiseAndOfOneColourFromSeveralThreads) {
  const ScratchFolder folder;
  cv::Mat3b picture(1600, 701, cv::Vec3b(9, 99, 199));
  cv::RNG(1).fill(picture.rowRange(50, 300), cv::RNG::UNIFORM, 0, 256);
  const ParallelScope scope(4);
  ASSERT_OK_AND_ASSIGN(const std::string png, EncodePng(picture));
  WriteFile(folder / "out.png", png);
  const std::string decoded =
      Ffmpeg({"-err_detect", "crccheck+explode", "-i", folder / "out.png", "-pix_fmt", "bgr24", "-f", "rawvideo", "-"});
  EXPECT_TRUE(decoded == std::string_view(picture.ptr<char>(), 3 * picture.total()));
}

TEST(EncodePng, IsReadByLibpngWhereverTheLastBandEnds) {
  for (const cv::Size size : {cv::Size(1, 1), {1, 300'000}, {512, 511}, {512, 512}, {512, 513}, {20'000, 32}}) {
    cv::Mat3b picture(size);
    cv::RNG(2).fill(picture, cv::RNG::UNIFORM, 0, 256);
    ASSERT_OK_AND_ASSIGN(const std::string png, EncodePng(picture));
    png_image image = {.version = PNG_IMAGE_VERSION};
    ASSERT_TRUE(png_image_begin_read_from_memory(&image, png.data(), png.size())) << size;
    image.format = PNG_FORMAT_BGR;
    cv::Mat3b decoded(static_cast<int>(image.height), static_cast<int>(image.width));
    ASSERT_TRUE(png_image_finish_read(&image, nullptr, decoded.data, 0, nullptr)) << size;
    EXPECT_EQ(image.warning_or_error, 0U) << size << image.message;
    EXPECT_EQ(cv::norm(decoded, picture, cv::NORM_INF), 0) << size;
  }
}

TEST(RenderRgbInBands, GivesTheRowsOfTheWholeUnderEveryOrientation) {
  Picture picture = Picture::FromMat(StillPattern({37, 23}));
  for (int code = 0; code < 8; ++code) {
    picture.geometry.quarter_turns = code % 4;
    picture.geometry.mirrored = code >= 4;
    cv::Mat3b expected;
    cv::cvtColor(AsShown(picture).rowRange(3, 10), expected, cv::COLOR_BGR2RGB);
    EXPECT_EQ(MeanDifference(RenderRgbInBands(picture)({3, 10}), expected), 0) << code;
  }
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
