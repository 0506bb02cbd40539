#include <random>

#include <opencv2/imgproc.hpp>

#include "fovea/frame/frame.h"
#include "src/frame/tiled_image.h"
#include "src/media/still/png_writer.h"
#include "tests/media/still/stills.h"

namespace fovea {
namespace {

using namespace std::string_literals;

// A command makes $out from in.png or alpha.png. ImageMagick, with these options, makes what it must show.
struct StillRecipe {
  std::string name, command, expected = "in.png";
  double tolerance = 2;
};

void PrintTo(const StillRecipe& recipe, std::ostream* out) { *out << recipe.name; }

const std::string kOverGrey = "alpha.png -background #808080 -flatten";
const std::string kGrayPattern = "in.png -colorspace gray";
const std::string kAvifenc = "avifenc -s 10 --min 0 --max 4 ", kHeifEnc = "heif-enc -q 85 -p preset=ultrafast -o $out ";
const std::string kGammaOfOne = R"(\0\0\0\4gAMA\0\1\206\240\61\350\226\137)";  // Not every ImageMagick writes it.
const std::string kDeepen = "convert alpha.png PNG64:deep.png; ";
const std::string kAdobeRgb = " -profile /usr/share/color/icc/compatibleWithAdobeRGB1998.icc ";
const std::string kTagAdobeRgb = "convert in.png" + kAdobeRgb + "wide.png; ";
const std::string kFromAdobeRgb = "in.png" + kAdobeRgb + "-profile /usr/share/color/icc/sRGB.icc";

std::vector<StillRecipe> StillRecipes() {
  std::vector<StillRecipe> recipes = {
      {"plain.heic", kHeifEnc + "in.png"},
      {"odd.heic", "convert in.png -crop 33x21+0+0 odd.png; " + kHeifEnc + "odd.png", "odd.png", 2.5},
      {"deep_alpha.heic", kDeepen + kHeifEnc + "-b 10 deep.png", kOverGrey},
      {"profile.heic", kTagAdobeRgb + kHeifEnc + "wide.png", kFromAdobeRgb, 2.5},
      {"grid.avif", kAvifenc + "-y 444 --grid 2x1 alpha.png $out", kOverGrey},
      {"premultiplied.avif", kAvifenc + "-p alpha.png $out", kOverGrey},
      {"limited.avif", kAvifenc + "-y 420 -r limited --cicp 1/13/1 -d 12 in.png $out"},
      {"turned.avif", kAvifenc + "-d 10 --irot 1 --imir 1 alpha.png $out", kOverGrey + " -rotate -90 -flop"},
      {"flipped.avif", kAvifenc + "--imir 0 in.png $out", "in.png -flip"},
      {"cropped.avif", kAvifenc + "--crop 20,10,100,80 --irot 3 in.png $out", "in.png -crop 100x80+20+10 -rotate 90"},
      {"profile.avif", kTagAdobeRgb + kAvifenc + "wide.png $out", kFromAdobeRgb},
      {"linear.avif", kAvifenc + "--cicp 1/8/6 in.png $out", "in.png -set colorspace RGB -colorspace sRGB"},
      {"lossy.jxl", "cjxl -e 3 -d 0.5 alpha.png $out", kOverGrey},
      {"boxed.jxl", kDeepen + "cjxl -e 1 -d 0 --container=1 deep.png $out", kOverGrey, 1},
      {"profile.jxl", kTagAdobeRgb + "cjxl -e 1 -d 0 wide.png $out", kFromAdobeRgb},
      {"lossy_profile.jxl", kTagAdobeRgb + "cjxl -e 3 -d 0.5 wide.png $out", kFromAdobeRgb, 2.5},
      {"jpeg.tif", "convert in.png -colorspace YCbCr -compress jpeg -quality 97 $out", "in.png", 2.5},
      {"ycbcr.tif", "convert in.png -colorspace YCbCr -compress lzw $out"},
      {"deep.tif", "convert alpha.png -depth 16 -compress zip -define tiff:endian=msb $out", kOverGrey, 1},
      {"premultiplied.tif", "convert alpha.png -channel RGB -define tiff:alpha=associated $out", kOverGrey, 1},
      {"planar.tif", "convert alpha.png -interlace plane $out", kOverGrey, 1},
      {"big_tiled.tif", "convert in.png -define tiff:tile-geometry=64x48 -compress lzw TIFF64:$out", "in.png", 0},
      {"float.tif", "convert in.png -define quantum:format=floating-point -depth 32 -compress zip $out", "in.png", 0},
      {"twelve_bits.tif", "convert in.png -depth 12 $out", "in.png", 1},
      {"cmyk.tif", "convert in.png -colorspace CMYK $out"},
      {"palette.tif", "convert in.png -colors 16 -type palette $out", "$out", 1},
      {"fax.tif", "convert in.png -monochrome -compress group4 $out", "$out", 0},
      {"pages.tif", "convert in.png alpha.png $out", "in.png", 0},
      {"turned.tif", "convert in.png -orient RightBottom $out", "in.png -transverse", 0},
      {"deep.png", "convert alpha.png -interlace png PNG64:$out", kOverGrey, 1},
      {"linear.png", "(head -c 33 in.png; printf '" + kGammaOfOne + "'; tail -c +34 in.png) > $out",
       "in.png -set colorspace RGB -colorspace sRGB"},
      {"oblong.png", "convert in.png -units PixelsPerInch -density 72x144 $out", "in.png", 0},
      {"oblong.jpg", "convert in.png -units PixelsPerInch -density 72x144 -quality 97 $out"},
      {"lossless.jpg", "ffmpeg -i in.png -c:v ljpeg -pix_fmt bgr24 $out", "in.png", 0},
      {"lossless_ycbcr.jpg", "ffmpeg -i in.png -c:v ljpeg -pix_fmt yuvj444p $out"},
      {"odd_profile.jpg", "convert in.png -crop 131x129+0+0" + kAdobeRgb + "-quality 97 -sampling-factor 2x2 $out",
       kFromAdobeRgb + " -crop 131x129+0+0"},
      {"alpha.webp", "convert alpha.png -define webp:lossless=true $out", kOverGrey, 1},
      {"alpha.gif", "convert alpha.png $out", "$out -background #808080 -flatten", 0},
      {"alpha.bmp", "convert alpha.png $out", kOverGrey, 1},
      {"alpha.tga", "convert alpha.png -orient TopLeft -compress rle $out", kOverGrey, 1},
      {"text.pgm", "convert " + kGrayPattern + " -compress none $out", kGrayPattern, 1},
      {"deep.ppm", "convert in.png -depth 16 $out", "in.png", 1},
      {"sizes.ico", "convert alpha.png -resize 64x64! -define icon:auto-resize=16,64,32 $out",
       "$out[1] -background #808080 -flatten", 1},
      {"mask.ico", "convert alpha.png -resize 48x48! -channel A -threshold 50% +channel -colors 15 $out",
       "$out -background #808080 -flatten", 0},
  };
  for (const std::string format : {"jpg", "png", "tif", "webp"}) {
    recipes.push_back({"profile." + format, "convert in.png" + kAdobeRgb + "-quality 97 $out", kFromAdobeRgb, 2});
  }
  return recipes;
}

class StillFolder : public ScratchFolder {
 public:
  StillFolder() {
    WriteFile(*this / "in.png", EncodePng(StillPattern()).value());
    MakeWith("convert in.png \\( -size 132x130 gradient: \\) -alpha off -compose CopyOpacity -composite PNG32:$out",
             *this, "alpha.png");
  }

  // ImageMagick's picture.
  cv::Mat3b Expected(std::string options, const std::string& file = "") const {
    if (const size_t colour = options.find('#'); colour != std::string::npos) options.insert(colour, "\\");
    if (options.starts_with("$out")) options.replace(0, 4, file);
    const std::string ppm = ReadFile(MakeWith("convert " + options + " -strip -depth 8 $out", *this, "expected.ppm"));
    cv::Size size;
    std::istringstream(ppm.substr(2)) >> size.width >> size.height;
    cv::Mat3b bgr;
    cv::cvtColor(cv::Mat(size, CV_8UC3, const_cast<char*>(&*(ppm.end() - 3 * size.area()))), bgr, cv::COLOR_RGB2BGR);
    return bgr;
  }
};

class EachStill : public testing::TestWithParam<StillRecipe> {
 protected:
  const StillFolder folder_;
  const std::string file_ = MakeWith(GetParam().command, folder_, GetParam().name);
};

TEST_P(EachStill, LooksAsInAViewerAndIsRefusedIfCutOrTooLarge) {
  const cv::Mat3b expected = folder_.Expected(GetParam().expected, file_);
  ExpectShows(file_, expected, GetParam().tolerance);

  const std::string bytes = ReadFile(file_);
  EXPECT_THAT(DecodeStill(bytes, {.max_side = 20}), StatusIs(absl::StatusCode::kResourceExhausted, "20 px a side"));
  WriteFile(folder_ / "cut", bytes.substr(0, bytes.size() * 2 / 5));
  EXPECT_THAT(ReadAll(folder_ / "cut").status, StatusIs(absl::StatusCode::kDataLoss, "truncated"));
  EXPECT_THAT(DecodeStill(ReadFile(folder_ / "cut"), {}), StatusIs(absl::StatusCode::kInvalidArgument, "truncated"));

  std::mt19937 random(1);
  for (int i = 0; i < 10; ++i) {
    std::string garbled = bytes;
    garbled[random() % bytes.size()] = static_cast<char>(random());
    const absl::StatusOr<Picture> picture = DecodeStill(garbled, {.max_side = 512});
    EXPECT_TRUE(!picture.ok() || AsShown(*picture).size() == InspectStill(garbled).value().size);
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, EachStill, testing::ValuesIn(StillRecipes()), [](const auto& recipe) {
  std::string name = recipe.param.name;
  std::ranges::replace(name, '.', '_');
  return name;
});

std::string TwoBytesOf(size_t number) { return {static_cast<char>(number >> 8), static_cast<char>(number)}; }

std::string HeifBoxOf(const std::string& name, const std::string& content) {
  return TwoBytesOf(0) + TwoBytesOf(content.size() + 8) + name + content;
}

const std::string kExifOfPicture = HeifBoxOf("cdsc", "\0\2\0\1\0\1"s);

// A HEIC with the coded picture of `plain`, further properties, these references between items, and
// further items that nothing uses.
std::string RebuiltHeic(const std::string& plain, const std::vector<std::string>& properties,
                        const std::string& references, int further_items = 0) {
  const auto box = [&](const char* name) {
    const size_t at = plain.find(name) - 4;
    return plain.substr(at, static_cast<uint8_t>(plain[at + 2]) << 8 | static_cast<uint8_t>(plain[at + 3]));
  };
  const std::string full(4, '\0'), coded = plain.substr(plain.find("mdat") + 4);
  std::string all_properties = box("hvcC") + box("ispe"), numbers = "\x81\x02";
  for (const std::string& property : properties) {
    all_properties += property;
    numbers += static_cast<char>(0x81 + numbers.size());
  }
  const std::string exif = "\0\0\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"s;
  const auto place = [](int item, size_t offset, size_t length) {
    return TwoBytesOf(item) + "\0\0\0\1\0\0"s + TwoBytesOf(offset) + "\0\0"s + TwoBytesOf(length);
  };
  const std::string start = box("ftyp") + HeifBoxOf("mdat", exif + coded);
  const size_t data = box("ftyp").size() + 8;
  std::string items = HeifBoxOf("infe", "\2\0\0\0\0\1\0\0hvc1\0"s) + HeifBoxOf("infe", "\2\0\0\0\0\2\0\0Exif\0"s) +
                      HeifBoxOf("infe", "\2\0\0\0\0\3\0\0tmap\0"s);
  const std::string associations = full + "\0\0\0\1\0\1"s + static_cast<char>(numbers.size()) + numbers;
  std::string places = place(1, data + exif.size(), coded.size()) + place(2, data, exif.size()) + place(3, data, 4);
  const int last_item = 3 + further_items;
  for (int item = 4; item <= last_item; ++item) {
    items += HeifBoxOf("infe", "\2\0\0\1"s + TwoBytesOf(item) + "\0\0abcd\0"s);
    places += place(item, data, 4);
    all_properties += box("ispe");
  }
  return start +
         HeifBoxOf("meta", full + box("hdlr") + HeifBoxOf("pitm", full + "\0\1"s) +
                               HeifBoxOf("iloc", full + "\x44\0"s + TwoBytesOf(last_item) + places) +
                               HeifBoxOf("iinf", full + TwoBytesOf(last_item) + items) +
                               HeifBoxOf("iref", full + references) +
                               HeifBoxOf("iprp", HeifBoxOf("ipco", all_properties) + HeifBoxOf("ipma", associations)));
}

TEST(Heic, IsCroppedTurnedAndMirroredOnceAndMayShareItsExifWithAGainMap) {
  const StillFolder folder;
  const std::string plain = ReadFile(MakeWith(
      "convert in.png -crop 128x128+0+0 PNG48:deep.png; " + kHeifEnc + "-b 10 deep.png", folder, "plain.heic"));
  std::string aperture;
  for (const char number : {100, 1, 80, 1, 6, 1, 4, 1}) aperture += std::string{0, 0, 0, number};
  WriteFile(folder / "phone.heic",
            RebuiltHeic(plain, {HeifBoxOf("clap", aperture), HeifBoxOf("irot", "\3"), HeifBoxOf("imir", "\1")},
                        HeifBoxOf("cdsc", "\0\2\0\2\0\1\0\3"s)));
  ExpectShows(folder / "phone.heic", folder.Expected("in.png -crop 100x80+20+28 -rotate 90 -flop"), 1.5);
}

TEST(Heic, MayHaveAsManyItemsAndPropertiesAsAPhotoOfOverAThousandTiles) {
  const StillFolder folder;
  const std::string plain =
      ReadFile(MakeWith("convert in.png -crop 128x128+0+0 even.png; " + kHeifEnc + "even.png", folder, "plain.heic"));
  WriteFile(folder / "many.heic", RebuiltHeic(plain, {}, kExifOfPicture, /*further_items=*/1100));
  ExpectShows(folder / "many.heic", folder.Expected("even.png"), 2);
}

TEST(StillColors, HdrLooksAsInAVideo) {
  const StillFolder folder;
  for (const auto& [code, transfer] : {std::pair(16, Transfer::kPq), {18, Transfer::kHlg}}) {
    Picture video = Picture::FromMat(cv::Mat3b(64, 64, cv::Vec3b(90, 100, 110)));
    WriteFile(folder / "signal.png", EncodePng(video.planes[0]).value());
    video.color.transfer = transfer;
    ExpectShows(MakeWith(fmt::format("{} -d 10 --cicp 9/{}/9 signal.png $out", kAvifenc, code), folder, "hdr.avif"),
                AsShown(video), 3);
    const std::string plain =
        MakeWith("convert signal.png PNG48:deep.png; " + kHeifEnc + "-b 10 deep.png", folder, "plain.heic");
    const std::string colours = HeifBoxOf("colr", "nclx" + TwoBytesOf(9) + TwoBytesOf(code) + TwoBytesOf(6) + "\x80");
    WriteFile(folder / "hdr.heic", RebuiltHeic(ReadFile(plain), {colours}, kExifOfPicture));
    ExpectShows(folder / "hdr.heic", AsShown(video), 3);
  }
}

TEST(StillColors, DisplayP3BecomesSrgb) {
  const StillFolder folder;
  WriteFile(folder / "red.png", EncodePng(cv::Mat3b(64, 64, cv::Vec3b(35, 51, 234))).value());  // sRGB's pure red.
  ExpectShows(MakeWith("avifenc -s 10 -l --cicp 12/13/0 red.png $out", folder, "p3.avif"),
              cv::Mat3b(64, 64, cv::Vec3b(0, 0, 255)), 1.5);
}

TEST(StillColors, AnSrgbProfileChangesNothing) {
  const StillFolder folder;
  const std::string tagged = MakeWith("convert in.png -profile /usr/share/color/icc/sRGB.icc $out", folder, "a.tif");
  ExpectShows(tagged, StillPattern(), 0);
}

TEST(Animation, IsAVideoWithItsFramesTimesByNameAndFromAPipe) {
  const StillFolder folder;
  MakeWith("convert in.png -negate $out", folder, "other.png");
  for (const std::string& command :
       {"img2webp -d 50 in.png -d 200 other.png -d 100 in.png -o $out"s,
        kAvifenc + "--timescale 100 --duration 5 in.png --duration 20 other.png --duration 10 in.png -o moving.avif; "
                   "mv moving.avif $out",
        "convert -delay 5 in.png -delay 20 other.png -delay 10 in.png moving.gif; cjxl -e 1 moving.gif $out"s}) {
    SCOPED_TRACE(command);
    const std::string file = MakeWith(command, folder, "moving");
    for (const Reading& reading : {ReadAll(file), ReadAll(Pipe(file).path())}) {
      ASSERT_OK(reading.status);
      EXPECT_FALSE(reading.info.still || reading.info.live);
      EXPECT_EQ(reading.info.duration, std::chrono::milliseconds(350));
      ASSERT_THAT(reading.Times(), TimesNear({0, 0.05, 0.25}, 1e-6));
      EXPECT_LT(MeanDifference(AsShown(reading.frames[1].picture), ~StillPattern()), 8);
    }
    EXPECT_LT(MeanDifference(AsShown(DecodeStill(ReadFile(file), {}).value()), StillPattern()), 8);
    EXPECT_THAT(ReadAll(file, {.limits = {.max_video_pixels = 1000}}).status,
                StatusIs(absl::StatusCode::kResourceExhausted, "132x130"));
    WriteFile(folder / "cut", ReadFile(file).substr(0, ReadFile(file).size() - 100));
    EXPECT_THAT(ReadAll(folder / "cut").status, StatusIs(absl::StatusCode::kDataLoss, "truncated"));
  }
}

TEST(UnsupportedStills, AreNotCalledDamaged) {
  const StillFolder folder;
  std::string tiff = ReadFile(MakeWith("convert in.png -compress none $out", folder, "a.tif"));
  std::string heic = ReadFile(MakeWith(kHeifEnc + "in.png", folder, "a.heic"));
  tiff.replace(tiff.rfind("\x03\x01\x03\0\x01\0\0\0\x01\0"s) + 8, 2, "\x98\x87");  // Its codec is now JPEG 2000.
  heic.replace(heic.find("hvc1"), 4, "abcd");
  for (const std::string& bytes : {tiff, heic}) {
    WriteFile(folder / "odd", bytes);
    EXPECT_THAT(ReadAll(folder / "odd").status, StatusIs(absl::StatusCode::kInvalidArgument, "is not supported"));
  }
}

TEST(LargeStill, ATiffThatClaimsAStripOfGigabytesIsRefusedFromItsHeader) {
  std::string tiff = "II*\0\x08\0\0\0\x08\0"s;
  // 15000x15000, four samples of 32 bits, in one deflated strip.
  for (const auto& [tag, value] :
       {std::pair(256, 15000), {257, 15000}, {258, 32}, {259, 8}, {262, 2}, {273, 8}, {277, 4}, {279, 9}}) {
    for (const int half : {tag, 3, 1, 0, value, 0}) tiff += {static_cast<char>(half), static_cast<char>(half >> 8)};
  }
  EXPECT_THAT(InspectStill(tiff + "\0\0\0\0"s), StatusIs(absl::StatusCode::kResourceExhausted, "in tiles"));
}

TEST(LargeStill, IsSearchedForFacesWithoutBeingConvertedWhole) {
  const cv::Size size(12'000, 2'400);
  Picture photo = {.format = PixelFormat::kI420, .size = size, .geometry = {.source_size = size, .quarter_turns = 1}};
  photo.planes = {cv::Mat1b(size, 50), cv::Mat1b(size / 2, 128), cv::Mat1b(size / 2, 128)};
  photo.planes[0].colRange(0, 6000) = 200;  // The upper half, once turned.
  const std::optional<TiledImage> detailed = Frame(photo, {}, Detail::k11264).DetailedTiles(Detail::k11264);
  ASSERT_TRUE(detailed);
  ASSERT_EQ(detailed->size(), cv::Size(2253, 11264));
  EXPECT_EQ(detailed->RgbRows({5600, 5602})(0, 1000), cv::Vec3b(200, 200, 200));
  EXPECT_EQ(detailed->RgbRows({5660, 5662})(0, 1000), cv::Vec3b(50, 50, 50));
}

TEST(LargeStill, IsKeptInHalfTheMemoryWithItsColours) {
  const cv::Mat3b panorama = StillPattern({70'001, 231});
  ASSERT_OK_AND_ASSIGN(const Picture picture, DecodeStill(EncodePng(panorama).value(), {}));
  EXPECT_EQ(picture.format, PixelFormat::kI420);
  EXPECT_LT(MeanDifference(AsShown(picture), panorama), 1.5);
}

TEST(JpegXl, OnlyAPlainPhotoIsCountedAsDecodedGroupByGroup) {
  const ScratchFolder folder;
  MakeWith("convert -size 600x600 gradient:red-blue -depth 8 $out; convert $out a.jpg", folder, "a.ppm");
  const auto bytes_a_pixel = [&](const std::string& options) {
    const std::string file = MakeWith("cjxl -e 3 " + options + " $out", folder, "a.jxl");
    return InspectStill(ReadFile(file)).value().decoding_bytes / (600 * 600);
  };
  for (const char* plain : {"-d 1 a.ppm", "-d 1 --container=1 a.ppm", "a.jpg"})
    EXPECT_LT(bytes_a_pixel(plain), 10) << plain;
  // Three channels of 32-bit integers, and the pixels that it gives.
  for (const char* modular : {"-d 0 a.ppm", "-d 1 -m 1 a.ppm", "-d 0 --container=1 a.ppm"}) {
    EXPECT_GE(bytes_a_pixel(modular), 15) << modular;
  }
}

}  // namespace
}  // namespace fovea
