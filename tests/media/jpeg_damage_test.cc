#include <random>

#include "fovea/media/decode.h"
#include "src/media/jpeg_scan.h"
#include "src/media/plain_still.h"
#include "tests/media/reading.h"

namespace fovea {
namespace {

struct JpegStyle {
  int quality = 90;
  cv::Size luma_blocks = {2, 2};
  bool own_codes = false;
  unsigned restart_interval = 0;
  bool progressive = false;
};

const cv::Mat3b& PhotoForJpegs() {
  static const cv::Mat3b photo = DecodeWithFfmpeg(SamplePath("astronaut.png"), {157, 125}, 1).at(0);
  return photo;
}

std::string JpegOf(const JpegStyle& style, cv::Mat3b photo = PhotoForJpegs()) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
  jpeg_create_compress(&jpeg);
  std::string bytes(1 << 18, '\0');
  auto* start = reinterpret_cast<uint8_t*>(bytes.data());
  size_t size = bytes.size();
  jpeg_mem_dest(&jpeg, &start, &size);
  jpeg.image_width = photo.cols;
  jpeg.image_height = photo.rows;
  jpeg.input_components = 3;
  jpeg.in_color_space = JCS_EXT_BGR;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, style.quality, TRUE);
  jpeg.comp_info[0].h_samp_factor = style.luma_blocks.width;
  jpeg.comp_info[0].v_samp_factor = style.luma_blocks.height;
  jpeg.optimize_coding = style.own_codes ? TRUE : FALSE;
  jpeg.restart_interval = style.restart_interval;
  if (style.progressive) jpeg_simple_progression(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  for (int y = 0; y < photo.rows; ++y) jpeg_write_scanlines(&jpeg, std::array{photo.ptr(y)}.data(), 1);
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  return bytes.substr(0, size);
}

double DifferenceOfStills(const Picture& a, const Picture& b) {
  return cv::norm(Render(a, a.size), Render(b, b.size), cv::NORM_INF);
}

// A progressive file holds the same coefficients, and libjpeg reads those itself.
TEST(JpegScan, ReadsWhatLibjpegReads) {
  cv::Mat3b extremes(40, 50);
  cv::RNG(1).fill(extremes, cv::RNG::UNIFORM, -3000, 3000);
  extremes.rowRange(0, 8) = cv::Vec3b(255, 255, 255);
  extremes.rowRange(8, 16) = cv::Vec3b();
  for (JpegStyle style :
       {JpegStyle{}, {100, {1, 1}}, {100, {2, 1}, true}, {1, {1, 2}}, {50, {4, 1}, true, 1}, {95, {2, 2}, false, 7}}) {
    for (const cv::Mat3b& photo : {PhotoForJpegs(), extremes}) {
      style.progressive = false;
      ASSERT_OK_AND_ASSIGN(const Picture sequential, DecodeStill(JpegOf(style, photo), {}));
      style.progressive = true;
      ASSERT_OK_AND_ASSIGN(const Picture progressive, DecodeStill(JpegOf(style, photo), {}));
      EXPECT_EQ(DifferenceOfStills(sequential, progressive), 0) << style.quality << style.luma_blocks;
    }
  }
}

TEST(JpegDamage, ALostOrRepeatedStretchIsRefused) {
  std::mt19937 random(3);
  for (const JpegStyle& style : {JpegStyle{}, {.own_codes = true}, {.restart_interval = 10}, {.progressive = true}}) {
    const std::string whole = JpegOf(style);
    const size_t data = whole.rfind("\xFF\xDA") + 20, stretch = 400;
    for (int i = 0; i < 10; ++i) {
      const size_t at = data + random() % (whole.size() - stretch - data - 2);
      for (const std::string& damaged :
           {whole.substr(0, at) + whole.substr(at + stretch), whole.substr(0, at + stretch) + whole.substr(at),
            whole.substr(0, at) + "\xFF\xD9"}) {
        EXPECT_THAT(DecodeStill(damaged, {}), StatusIs(absl::StatusCode::kInvalidArgument, "damaged")) << at;
      }
    }
  }
}

TEST(JpegDamage, WhatFfmpegFindsInGarbledDataIsFoundToo) {
  const ScratchFolder folder;
  const std::string whole = JpegOf({});
  const size_t data = whole.find("\xFF\xDA") + 20;
  std::mt19937 random(4);
  int opened = 0;
  std::string all_opened;
  for (int i = 0; i < 100; ++i) {
    std::string garbled = whole;
    std::generate_n(&garbled[data + random() % (whole.size() - data - 20)], 16, [&] { return random() % 255; });
    if (!DecodeStill(garbled, {}).ok()) continue;
    ++opened;
    all_opened += garbled;
  }
  EXPECT_THAT(opened, testing::AllOf(testing::Gt(0), testing::Lt(50)));
  WriteFile(folder / "opened.mjpeg", all_opened);
  const Outcome peer = RunProgram({"ffmpeg", "-v", "error", "-i", folder / "opened.mjpeg", "-f", "null", "-"});
  EXPECT_EQ(peer.err, "");
}

TEST(JpegDamage, AFileGivesDataLoss) {
  const ScratchFolder folder;
  WriteFile(folder / "a.jpg", JpegOf({}).erase(3000, 512));
  const Reading reading = ReadAll(folder / "a.jpg");
  EXPECT_THAT(reading.status, StatusIs(absl::StatusCode::kDataLoss, "damaged"));
  EXPECT_TRUE(reading.frames.empty());
}

TEST(JpegDamage, SloppyFilesGiveTheCleanPicture) {
  for (const JpegStyle& style : {JpegStyle{}, {.restart_interval = 10}, {.progressive = true}}) {
    const std::string clean = JpegOf(style);
    const size_t scan = clean.find("\xFF\xDA"), end = clean.size() - 2;
    const auto with = [&](size_t at, const std::string& extra) { return std::string(clean).insert(at, extra); };
    std::vector<std::string> sloppy = {
        with(scan, "stray"),         with(end, std::string(1000, '\0')),
        with(end, "\xFF\xFF\xFF"),   with(end, "\xFF\xD7"),
        clean + "a maker's trailer", std::string(clean).replace(clean.find("JFIF") + 5, 1, "\2")};
    if (!style.progressive) {
      sloppy.push_back(with(end, "what was left in the camera's buffer"));
      sloppy.push_back(with(end, std::string("\xFF\0\xFF\0", 4)));
      sloppy.push_back(std::string(clean).replace(scan + 11, 3, 3, '\0'));  // No range of coefficients.
    }
    if (style.restart_interval > 0) sloppy.push_back(with(clean.find("\xFF\xD1", scan), std::string(3, '\0')));
    ASSERT_OK_AND_ASSIGN(const Picture expected, DecodeStill(clean, {}));
    for (size_t i = 0; i < sloppy.size(); ++i) {
      const std::optional<PlainStill> still = DecodePlainJpeg(sloppy[i], {});
      ASSERT_TRUE(still && !still->damaged) << i;
      EXPECT_EQ(DifferenceOfStills(still->picture, expected), 0) << i;
    }
  }
}

TEST(JpegDamage, RowsBelowThePictureAreNone) {
  std::string jpeg = JpegOf({});
  jpeg[jpeg.find("\xFF\xC0") + 6] = 96;  // The height.
  ASSERT_OK_AND_ASSIGN(const Picture picture, DecodeStill(jpeg, {}));
  EXPECT_EQ(picture.size, cv::Size(157, 96));
}

TEST(StillSize, IsWhatTheDecoderFindsBehindAMarkerWithoutALength) {
  const std::string jpeg = JpegOf({});
  const std::string other_size = JpegOf({}, cv::Mat3b(1, 1, cv::Vec3b()));
  // A comment holds another header, where the two bytes after the marker would lead if they were a length.
  const std::string header = other_size.substr(2, other_size.find("\xFF\xDA") + 10);
  const auto number = [](size_t value) { return std::string{static_cast<char>(value >> 8), static_cast<char>(value)}; };
  for (const char* marker : {"\xFF\x01", "\xFF\xD0"}) {
    const std::string odd =
        jpeg.substr(0, 2) + marker + number(2 + 4) + "\xFF\xFE" + number(2 + header.size()) + header + jpeg.substr(2);
    ASSERT_OK_AND_ASSIGN(const Picture picture, DecodeStill(odd, {}));
    EXPECT_EQ(StillSize(odd).value_or(cv::Size()), picture.size);
  }
}

}  // namespace
}  // namespace fovea
