#include "tests/support/media_kinds.h"

#include <jpeglib.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include "tests/support/footage.h"
#include "tests/support/process.h"

extern "C" {
#include <libavutil/crc.h>
}

namespace fovea {
namespace {

using Path = std::filesystem::path;
using Recipe = decltype(MediaKind::write);
using namespace std::string_literals;

const std::string kH264 = " -c:v libx264 -preset veryfast -crf 10 ";

std::string BigEndian(uint32_t value, int bytes = 4) {
  std::string result;
  while (bytes-- > 0) result += static_cast<char>(value >> (8 * bytes));
  return result;
}

std::string WritePlainStill(const Path& folder) {
  return Convert(SamplePath("chelsea.png"), "-vf scale=256:144,setsar=1 -pix_fmt rgb24", folder / "plain.png");
}

// The plain file through ffmpeg, and then through `edit`.
Recipe Converted(std::string (*write_plain)(const Path&), const std::string& name, const std::string& options,
                 const std::function<void(std::string&)>& edit) {
  return [=](const Path& folder) {
    const MediaPair pair = {folder / name, write_plain(folder)};
    // ffmpeg would misread some of the names.
    std::string bytes = ReadFile(Convert(pair.plain, options, folder / ("made" + Path(name).extension().string())));
    if (edit) edit(bytes);
    WriteFile(pair.file, bytes);
    return pair;
  };
}

Recipe Clip(const std::string& name, const std::string& options, const std::function<void(std::string&)>& edit = {}) {
  return Converted(WritePlainClip, name, options, edit);
}

Recipe Still(const std::string& name, const std::string& options, const std::function<void(std::string&)>& edit = {}) {
  return Converted(WritePlainStill, name, options, edit);
}

// For kinds that lose something: the plain file is made to lose it too.
Recipe Against(const std::string& plain_options, const Recipe& recipe) {
  return [=](const Path& folder) {
    const MediaPair pair = recipe(folder);
    const Path plain = folder / ("changed" + Path(pair.plain).extension().string());
    return MediaPair{pair.file, Convert(pair.plain, plain_options, plain)};
  };
}

// Stored through `filters`, with the matrix (a b; c d) that undoes them in the track's header.
Recipe Turned(const std::string& filters, int a, int b, int c, int d) {
  return Clip("turned.mp4", "-vf " + filters + kH264 + "-movflags faststart", [=](std::string& mp4) {
    const auto row = [](int x, int y) { return BigEndian(x * 65536) + BigEndian(y * 65536) + BigEndian(0); };
    mp4.replace(mp4.find("tkhd") + 44, 24, row(a, b) + row(c, d));
  });
}

Recipe Hdr(const std::string& transfer) {
  return Clip("hdr.mkv",
              fmt::format("-vf setparams=range=tv:colorspace=smpte170m:color_trc=bt709:color_primaries=bt709,"
                          ""
                          "zscale=p=bt2020:t={0}:m=2020_ncl:r=tv:npl=203,format=yuv420p10le {1} -color_trc "
                          "{0} -colorspace bt2020nc -color_primaries bt2020",
                          transfer, kH264));
}

// Two transport streams end to end, each with its own clock. The second half goes through `filters`.
Recipe Joined(const std::string& filters, int second_start) {
  return [=](const Path& folder) {
    const MediaPair pair = {folder / "joined.ts", WritePlainClip(folder)};
    const std::string rest = fmt::format("-vf trim=start_frame=4,setpts=PTS-STARTPTS,{} -output_ts_offset {}{}",
                                         filters, second_start, kH264);
    WriteFile(pair.file, ReadFile(Convert(pair.plain, "-frames:v 4" + kH264, folder / "first.ts")) +
                             ReadFile(Convert(pair.plain, rest, folder / "second.ts")));
    return pair;
  };
}

MediaPair WithCoverArt(const Path& folder) {
  const MediaPair pair = {folder / "cover.mkv", WritePlainClip(folder)};
  Ffmpeg({"-i", SamplePath("astronaut.png"), "-i", pair.plain, "-map", "0", "-map", "1", "-c", "copy", pair.file});
  return pair;
}

// A TIFF header and one entry.
std::string Exif(int orientation) {
  return "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01"s + BigEndian(orientation, 2) + std::string(6, '\0');
}

void AddJpegSegment(std::string& jpeg, char marker, const std::string& content) {
  jpeg.insert(2, "\xFF"s + marker + BigEndian(content.size() + 2, 2) + content);
}

void TurnPng(std::string& png) {
  const std::string chunk = "eXIf" + Exif(6);
  const uint32_t sum =
      ~av_crc(av_crc_get_table(AV_CRC_32_IEEE_LE), ~0U, reinterpret_cast<const uint8_t*>(chunk.data()), chunk.size());
  png.insert(png.find("IDAT") - 4, BigEndian(chunk.size() - 4) + chunk + BigEndian(sum));
}

void TurnWebp(std::string& webp) {
  const auto little = [](size_t value, int bytes) {
    const std::string big = BigEndian(value, bytes);
    return std::string(big.rbegin(), big.rend());
  };
  webp.insert(
      12, "VP8X" + little(10, 4) + little(8, 4) + little(kPlainSize.height - 1, 3) + little(kPlainSize.width - 1, 3));
  webp += "EXIF" + little(Exif(6).size(), 4) + Exif(6);
  webp.replace(4, 4, little(webp.size() - 8, 4));
}

// For what ffmpeg cannot write.
Recipe ByLibjpeg(J_COLOR_SPACE stored, bool progressive) {
  return [=](const Path& folder) {
    const MediaPair pair = {folder / "libjpeg.jpg", WritePlainStill(folder)};
    const bool inks = stored != JCS_YCbCr;  // Adobe stores them inverted: RGB, and 255 for no black.
    cv::Mat pixels;
    cv::cvtColor(DecodeWithFfmpeg(pair.plain, kPlainSize, 1).at(0), pixels,
                 inks ? cv::COLOR_BGR2RGBA : cv::COLOR_BGR2RGB);
    jpeg_error_mgr errors{};
    jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    std::FILE* file = std::fopen(pair.file.c_str(), "wb");
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = pixels.cols;
    jpeg.image_height = pixels.rows;
    jpeg.input_components = pixels.channels();
    jpeg.in_color_space = inks ? JCS_CMYK : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_colorspace(&jpeg, stored);
    jpeg_set_quality(&jpeg, 95, TRUE);
    if (progressive) jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    for (int y = 0; y < pixels.rows; ++y) jpeg_write_scanlines(&jpeg, std::array{pixels.ptr(y)}.data(), 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    std::fclose(file);
    return pair;
  };
}

std::vector<MediaKind> VideoKinds() {
  const std::string odd = "-vf scale=255:143,setsar=1 ";
  return {
      {"TurnedRight", false, Turned("transpose=cclock", 0, 1, -1, 0)},
      {"TurnedLeft", false, Turned("transpose=clock", 0, -1, 1, 0)},
      {"UpsideDown", false, Turned("hflip,vflip", -1, 0, 0, -1)},
      {"Mirrored", false, Turned("hflip", -1, 0, 0, 1)},
      {"TurnedAndMirrored", false, Turned("transpose=cclock_flip", 0, 1, 1, 0)},
      {"WidePixels", false, Clip("wide.mp4", "-vf scale=192:144,setsar=4/3" + kH264)},
      {"WidePixelsInContainer", false, Clip("wide.mkv", "-vf scale=128:144 -c:v ffv1")},
      {.name = "VariableRate",
       .write = Clip("variable.mkv", "-vf setpts=N*N/20/TB -fps_mode passthrough" + kH264),
       .same_times = false},
      {"TenBitHevc", false, Clip("ten.mp4", "-pix_fmt yuv420p10le -c:v libx265 -preset ultrafast -crf 10")},
      {"Hlg", false, Hdr("arib-std-b67"), 9},  // Tone mapping dims the bright windows.
      {"Pq", false, Hdr("smpte2084"), 9},
      {"Interlaced", false, Clip("fields.ts", "-vf setfield=tff -flags +ildct+ilme -c:v mpeg2video -q:v 2")},
      {"FullRange", false, Clip("full.mp4", "-pix_fmt yuvj420p" + kH264)},
      {"Bt709", false,
       Clip("709.mp4",
            "-vf scale=flags=accurate_rnd+full_chroma_int:out_color_matrix=bt709 -colorspace bt709" + kH264)},
      {"Grey", false, Against("-vf hue=s=0" + kH264, Clip("grey.mkv", "-pix_fmt gray -c:v ffv1"))},
      {"OddSize", false, Against(odd + "-pix_fmt yuv444p" + kH264, Clip("odd.mkv", odd + "-c:v ffv1"))},
      {"Yuv422TenBit", false, Clip("422.mov", "-c:v prores_ks")},
      {"Yuv444", false, Clip("444.mp4", "-pix_fmt yuv444p" + kH264)},
      {"Yuyv", false, Clip("yuyv.avi", "-pix_fmt yuyv422 -c:v rawvideo")},
      {"Uyvy", false, Clip("uyvy.mov", "-pix_fmt uyvy422 -c:v rawvideo")},
      {"Nv12", false, Clip("nv12.nut", "-pix_fmt nv12 -c:v rawvideo")},
      {"Rgb", false, Clip("rgb.mkv", "-sws_flags accurate_rnd+full_chroma_int -c:v libx264rgb -crf 5")},
      {"MotionJpeg", false, Clip("motion.avi", "-c:v mjpeg -q:v 2")},
      {"Vp9", false, Clip("vp9.webm", "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -crf 5 -b:v 0")},
      {"AnimatedGif", false, Clip("palette.gif", "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse"), 3},
      {"SizeChange", false, Joined("scale=384:216", 0)},
      {"FormatChange", false, Joined("format=yuv422p10le", 0)},
      {"ClockJump", false, Joined("null", 5000)},
      {"NoTimeStamps", false, Clip("raw.h264", kH264)},
      {"CoverArtFirst", false, WithCoverArt},
      {"WrongExtension", false, Clip("video.jpg", "-c copy -f matroska")},
      {"NoExtension", false, Clip("video", "-c copy -f flv")},
      {"AwkwardVideoName", false, Clip("concat:é 日本 %d*?.mp4", "-c copy")},
  };
}

std::vector<MediaKind> StillKinds() {
  const std::string hide_left = "-vf format=rgba,geq=r='r(X,Y)':g='g(X,Y)':b='b(X,Y)':a='255*gte(X,96)' ";
  const std::string grey_left =
      "-vf format=gbrp,pad=256+96:144:96:0:0x808080,split[a][b];[a]crop=96:144:0:0[l];"
      "[b]crop=160:144:192:0[r];[l][r]hstack -pix_fmt rgb24";
  std::vector<MediaKind> kinds = {
      {"ProgressiveJpeg", true, ByLibjpeg(JCS_YCbCr, true)},
      {"CmykJpeg", true, ByLibjpeg(JCS_CMYK, false)},
      {"YcckJpeg", true, ByLibjpeg(JCS_YCCK, false)},
      {"JpegWithSecondPicture", true,
       Still("stereo.jpg", "-q:v 2",
             [](std::string& jpeg) {
               jpeg += jpeg;
               AddJpegSegment(jpeg, '\xE2', "MPF\0"s);
             })},
      {"AlphaPng", true, Against(grey_left, Still("alpha.png", hide_left))},
      {"AlphaWebp", true, Against(grey_left, Still("alpha.webp", hide_left + "-quality 95"))},
      {"SixteenBitPng", true, Still("deep.png", "-pix_fmt rgb48be")},
      {"SixteenBitGreyPng", true, Against("-vf format=gray -pix_fmt rgb24", Still("grey.png", "-pix_fmt gray16be"))},
      {"PalettePng", true, Still("palette.png", "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse")},
      {"InterlacedPng", true, Still("adam7.png", "-flags +ildct"), 0},
      {"ExifPng", true, Still("turned.png", "-vf transpose=cclock", TurnPng)},
      {"Webp", true, Still("lossy.webp", "-quality 95")},
      {"ExifWebp", true, Still("turned.webp", "-vf transpose=cclock -lossless 1", TurnWebp)},
      {"Bmp", true, Still("still.bmp", ""), 0},
      {"Tiff", true, Still("still.tiff", ""), 0},
      {"StillGif", true, Still("still.gif", "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse")},
      {"PngNamedJpeg", true, Still("png.jpg", "-c:v png"), 0},
      {"AwkwardStillName", true, Still("http:é %03d[*].png", ""), 0},
  };
  constexpr std::array kStoredAs = {"null",
                                    "hflip",
                                    "hflip,vflip",
                                    "vflip",
                                    "transpose=cclock_flip",
                                    "transpose=cclock",
                                    "transpose=clock_flip",
                                    "transpose=clock"};
  for (int code = 1; const char* filters : kStoredAs) {
    kinds.push_back({fmt::format("ExifJpeg{}", code), true,
                     Still("exif.jpg", fmt::format("-vf {} -q:v 2", filters),
                           [code](std::string& jpeg) { AddJpegSegment(jpeg, '\xE1', "Exif\0\0"s + Exif(code)); })});
    ++code;
  }
  return kinds;
}

}  // namespace

const std::vector<MediaKind>& MediaKinds() {
  static const std::vector<MediaKind> kinds = [] {
    std::vector<MediaKind> all = VideoKinds();
    std::ranges::move(StillKinds(), std::back_inserter(all));
    return all;
  }();
  return kinds;
}

MediaPair WriteMediaKind(std::string_view name, const Path& folder) {
  const auto kind = std::ranges::find(MediaKinds(), name, &MediaKind::name);
  if (kind == MediaKinds().end()) throw std::runtime_error(fmt::format("no kind of media is called {}", name));
  return kind->write(folder);
}

std::string WritePlainClip(const Path& folder) {
  // Every fourth frame, so that neighbours differ.
  return Convert(
      SamplePath("realshort.mp4"),
      fmt::format("-an -vf select=not(mod(n\\,4)),setpts=N/20/TB,scale=256:144,setsar=1 -r 20 -frames:v {}{}",
                  kPlainClipFrames, kH264),
      folder / "plain.mp4");
}

std::string Convert(const std::string& source, std::string_view options, const Path& destination) {
  std::vector<std::string> arguments = {"-i", source};
  std::istringstream words{std::string(options)};
  for (std::string word; words >> word;) arguments.push_back(word);
  arguments.push_back(destination);
  Ffmpeg(arguments);
  return destination;
}

}  // namespace fovea
