#include "fovea/frame/render.h"

#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>

#include "tests/support/footage.h"
#include "tests/support/process.h"

namespace fovea {
namespace {

const cv::Size kPhotoSize(448, 300);

cv::Mat3b Photo() { return DecodeWithFfmpeg(SamplePath("chelsea.png"), kPhotoSize, 1).at(0); }

// The photo as ffmpeg converts it.
Picture Converted(PixelFormat format, ColorSpace color, const std::string& filters, const std::string& pixel_format) {
  auto bytes = std::make_shared<std::string>(Ffmpeg({"-i", SamplePath("chelsea.png"), "-vf", "scale=448:300," + filters,
                                                     "-pix_fmt", pixel_format, "-f", "rawvideo", "-"}));
  Picture picture{.format = format, .size = kPhotoSize, .color = color, .geometry = {kPhotoSize}, .owner = bytes};
  char* next = bytes->data();
  auto plane = picture.planes.begin();
  for (const PlaneShape& shape : PlaneShapes(format, kPhotoSize)) {
    *plane++ = cv::Mat(shape.size, CV_8UC(shape.channels), next);
    next += ptrdiff_t{shape.channels} * shape.size.area();
  }
  return picture;
}

double MeanError(const cv::Mat& a, const cv::Mat& b) {
  return cv::norm(a, b, cv::NORM_L1) / static_cast<double>(a.total() * a.channels());
}

TEST(Render, UndoesEveryMatrixAndRange) {
  const cv::Mat3b photo = Photo();
  for (const auto& [matrix, name] : {std::pair{ColorMatrix::kBt601, "bt601"}, std::pair{ColorMatrix::kBt709, "bt709"},
                                     std::pair{ColorMatrix::kBt2020, "bt2020"}}) {
    for (const ColorRange range : {ColorRange::kLimited, ColorRange::kFull}) {
      const std::string filters = std::string("format=rgb24,scale=out_color_matrix=") + name +
                                  (range == ColorRange::kFull ? ":out_range=pc" : ":out_range=tv");
      const Picture picture = Converted(PixelFormat::kI420, {matrix, range}, filters, "yuv420p");
      EXPECT_LT(MeanError(Render(picture, kPhotoSize), photo), 1.5) << filters;
    }
  }
}

TEST(Render, ReadsEveryPixelFormat) {
  const cv::Mat3b photo = Photo();
  for (const auto& [format, name] : {std::pair{PixelFormat::kNv12, "nv12"}, std::pair{PixelFormat::kYuyv, "yuyv422"},
                                     std::pair{PixelFormat::kRgb, "rgb24"}, std::pair{PixelFormat::kBgra, "bgra"}}) {
    const Picture picture = Converted(format, ColorSpace::Untagged(format, kPhotoSize), "null", name);
    EXPECT_LT(MeanError(Render(picture, kPhotoSize), photo), 1.5) << name;
  }
}

TEST(Render, ToneMapsBackToTheSdrPicture) {
  const cv::Mat3b photo = Photo();
  for (const auto& [transfer, name] :
       {std::pair{Transfer::kPq, "smpte2084"}, std::pair{Transfer::kHlg, "arib-std-b67"}}) {
    const std::string filters =
        std::string("format=gbrp,zscale=tin=bt709:pin=bt709:p=bt2020:m=bt2020nc:r=tv:npl=203:t=") + name +
        ",format=yuv420p";
    Picture picture =
        Converted(PixelFormat::kI420, {ColorMatrix::kBt2020, ColorRange::kLimited, transfer}, filters, "yuv420p");
    EXPECT_LT(MeanError(Render(picture, kPhotoSize), photo), 3) << name;
    picture.color.transfer = Transfer::kSdr;
    EXPECT_GT(MeanError(Render(picture, kPhotoSize), photo), 8) << name;
  }
}

TEST(Render, TurnsClockwiseAndThenMirrors) {
  Picture picture = Picture::FromMat(cv::Mat1b({2, 3}, {1, 2, 3, 4, 5, 6}));
  picture.geometry.quarter_turns = 1;
  const auto shown = [&] {
    cv::Mat1b blue;
    cv::extractChannel(Render(picture, picture.geometry.DisplaySize()), blue, 0);
    return std::vector<int>(blue.begin(), blue.end());
  };
  EXPECT_EQ(shown(), (std::vector{4, 1, 5, 2, 6, 3}));
  picture.geometry.mirrored = true;
  EXPECT_EQ(shown(), (std::vector{1, 4, 2, 5, 3, 6}));
}

TEST(Shrink, GivesTheSameViewWhereverItRuns) {
  cv::RNG random(7);
  for (int trial = 0; trial < 70; ++trial) {
    const cv::Size size(random.uniform(1, 3000), trial % 5 == 0 ? random.uniform(1, 4) : random.uniform(1, 1500));
    Picture picture{.format = static_cast<PixelFormat>(trial % 7), .size = size, .geometry = {size}};
    auto plane = picture.planes.begin();
    for (const PlaneShape& shape : PlaneShapes(picture.format, size)) {
      plane->create(shape.size, CV_8UC(shape.channels));
      random.fill(*plane++, cv::RNG::UNIFORM, 0, 256);
    }
    const cv::Size view(352, 200);
    for (const int long_side : {352, 704}) {
      EXPECT_EQ(cv::norm(Render(Shrink(picture, long_side), view), Render(picture, view)), 0) << size;
    }
  }
}

TEST(Render, LeavesNoSeamInATallJpeg) {
  for (const int height : {513, 514, 1100}) {
    Picture tall{.format = PixelFormat::kI420, .size = {40, height}, .geometry = {.source_size = {40, height}}};
    Picture part = tall;  // From row 500 on, so its bands lie elsewhere.
    part.size = part.geometry.source_size = {40, height - 500};
    for (size_t i = 0; const PlaneShape& shape : PlaneShapes(tall.format, tall.size)) {
      tall.planes[i].create(shape.size, CV_8U);
      cv::RNG(i + 1).fill(tall.planes[i], cv::RNG::UNIFORM, 0, 256);
      part.planes[i] = tall.planes[i].rowRange(i == 0 ? 500 : 250, shape.size.height);
      ++i;
    }
    const cv::Mat3b expected = Render(part, part.size).rowRange(1, part.size.height);
    EXPECT_EQ(cv::norm(Render(tall, tall.size).rowRange(501, height), expected, cv::NORM_INF), 0) << height;
  }
}

}  // namespace
}  // namespace fovea
