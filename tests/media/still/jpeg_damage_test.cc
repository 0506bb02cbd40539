#include <cstdio>

#include "tests/media/still/stills.h"

// After <cstdio>, which it needs.
#include <jpeglib.h>

namespace fovea {
namespace {

struct JpegStyle {
  int quality = 90;
  cv::Size luma_blocks = {2, 2};
  bool own_codes = false;
  unsigned restart_interval = 0;
  bool progressive = false;
  bool arithmetic = false;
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
  jpeg.arith_code = style.arithmetic ? TRUE : FALSE;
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

TEST(Jpeg, GivesTheSamplesThatFfmpegGivesAtAnySize) {
  const ScratchFolder folder;
  for (const char* size : {"1x1", "17x33", "64x32", "255x143"}) {
    const std::string file =
        Convert(SamplePath("chelsea.png"), fmt::format("-vf scale=s={} -pix_fmt yuvj420p", size), folder / "a.jpg");
    ASSERT_OK_AND_ASSIGN(const Picture picture, DecodeStill(ReadFile(file), {}));
    std::string expected = Ffmpeg({"-i", file, "-f", "rawvideo", "-"});
    ASSERT_EQ(picture.ByteSize(), expected.size());
    for (char* samples = expected.data(); const cv::Mat& plane : picture.planes) {
      EXPECT_LE(cv::norm(plane, cv::Mat(plane.size(), CV_8U, samples), cv::NORM_INF), 1) << size;  // Of rounding.
      samples += plane.total();
    }
  }
}

TEST(Jpeg, EveryCodingGivesTheSamePicture) {
  for (const cv::Size blocks : {cv::Size(1, 1), {2, 1}, {1, 2}, {4, 1}}) {
    ASSERT_OK_AND_ASSIGN(const Picture plain, DecodeStill(JpegOf({.luma_blocks = blocks}), {}));
    EXPECT_LT(MeanDifference(AsShown(plain), PhotoForJpegs()), 6) << blocks;
    for (const JpegStyle& style : {JpegStyle{90, blocks, true, 3},
                                   {.luma_blocks = blocks, .progressive = true},
                                   {.luma_blocks = blocks, .arithmetic = true}}) {
      ASSERT_OK_AND_ASSIGN(const Picture other, DecodeStill(JpegOf(style), {}));
      EXPECT_EQ(DifferenceOfStills(other, plain), 0) << blocks;
    }
  }
}

TEST(JpegDamage, ACutIsRefusedAlsoBetweenScansAndBeforeAnEndMarker) {
  for (const JpegStyle& style : {JpegStyle{}, {.restart_interval = 10}, {.progressive = true}, {.arithmetic = true}}) {
    const std::string whole = JpegOf(style);
    std::vector<std::string> cuts = {whole.substr(0, 100), whole.substr(0, whole.rfind("\xFF\xDA")),
                                     whole.substr(0, whole.size() / 2), whole.substr(0, whole.size() - 20)};
    if (!style.arithmetic) cuts.push_back(whole.substr(0, whole.size() - 200) + "\xFF\xD9");
    for (const std::string& cut : cuts) {
      EXPECT_THAT(DecodeStill(cut, {}), StatusIs(absl::StatusCode::kInvalidArgument, "truncated")) << cut.size();
    }
  }
}

TEST(Jpeg, ASecondPictureInAPhotosTrailerMakesNoVideo) {
  const ScratchFolder folder;
  const std::string photo = JpegOf({}).insert(2, std::string("\xFF\xE1\0\x08"
                                                             "Exif\0\0",
                                                             10));
  WriteFile(folder / "dual.jpg", photo + "a maker's trailer" + photo);
  ExpectShows(folder / "dual.jpg", PhotoForJpegs(), 6);
  WriteFile(folder / "row.jpg", photo + photo);
  EXPECT_EQ(ReadAll(folder / "row.jpg").frames.size(), 2);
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
    sloppy.insert(sloppy.end(), {clean.substr(0, end), with(end, "what was left in the camera's buffer"),
                                 with(end, std::string("\xFF\0\xFF\0", 4))});
    if (!style.progressive) sloppy.push_back(std::string(clean).replace(scan + 11, 3, 3, '\0'));  // No coefficients.
    if (style.restart_interval > 0) sloppy.push_back(with(clean.find("\xFF\xD1", scan), std::string(3, '\0')));
    ASSERT_OK_AND_ASSIGN(const Picture expected, DecodeStill(clean, {}));
    for (size_t i = 0; i < sloppy.size(); ++i) {
      ASSERT_OK_AND_ASSIGN(const Picture picture, DecodeStill(sloppy[i], {}));
      EXPECT_EQ(DifferenceOfStills(picture, expected), 0) << i;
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
    EXPECT_EQ(InspectStill(odd).value_or(StillFacts()).size, picture.size);
  }
}

}  // namespace
}  // namespace fovea
