// PNG, through libpng.
#include <png.h>

#include <bit>
#include <csetjmp>
#include <cstring>

#include "src/media/still/bytes.h"
#include "src/media/still/canvas.h"
#include "src/media/still/formats.h"

namespace fovea {
namespace {

class PngDecoder : public StillDecoder {
 public:
  ~PngDecoder() override { png_destroy_read_struct(&png_, &info_, nullptr); }

  absl::StatusOr<StillHeader> ReadHeader(std::string_view bytes) override {
    file_ = rest_ = bytes;
    if (HasAt(bytes, 12, "CgBI")) return UnsupportedStill("PNG", "Apple's variant for apps");
    if (bytes.size() < 33 || !HasAt(bytes, 12, "IHDR")) return DamagedStill("PNG", "it has no header");
    const cv::Size size = ClaimedStillSize(BigEndianAt(bytes, 16, 4), BigEndianAt(bytes, 20, 4));
    const bool deep = bytes[24] == 16, interlaced = bytes[28] != 0;
    const bool alpha = (bytes[25] & PNG_COLOR_MASK_ALPHA) != 0 || FindPngChunk(bytes, "tRNS");
    const int64_t bytes_per_pixel = (deep ? 2 : 1) * (interlaced ? 4 : 0) + (deep && bytes[25] == 0 ? 2 : 0);
    return StillHeader{.stored_size = size,
                       .orientation = OrientationOfPng(bytes).value_or(Orientation()),
                       .decoding_bytes = Canvas::Bytes(size, alpha) + bytes_per_pixel * PixelCount(size)};
  }

  absl::StatusOr<Picture> Decode(const StillHeader& header) override {
    if (info_ == nullptr) throw std::bad_alloc();
    int passes = 1;
    if (!Try([&] { passes = Start(); })) return DamagedStill("PNG", failure_);
    const cv::Size size = header.stored_size;
    const int channels = png_get_channels(png_, info_);
    // An interlaced picture has no finished row until the last pass.
    cv::Mat rows(passes > 1 ? size.height : std::min(size.height, 16), size.width,
                 CV_MAKETYPE(png_get_bit_depth(png_, info_) == 16 ? CV_16U : CV_8U, channels));
    Canvas canvas(size, rows.type(), channels % 2 == 0 ? Alpha::kStraight : Alpha::kNone, Profile());
    for (int top = 0; top < size.height; top += rows.rows) {
      const int count = std::min(rows.rows, size.height - top);
      const bool read = Try([&] {
        for (int i = 0; i < passes * count; ++i) png_read_row(png_, rows.ptr(i % count), nullptr);
      });
      if (!read) return DamagedStill("PNG", failure_);
      canvas.Add(rows.rowRange(0, count));
    }
    return canvas.picture();
  }

 private:
  // False if libpng gave up. It jumps out of `calls`, which must hold nothing that has a destructor.
  bool Try(const auto& calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    calls();
    return true;
  }

  [[noreturn]] static void GiveUp(png_structp png, const char* cause) {
    static_cast<PngDecoder*>(png_get_error_ptr(png))->failure_ = cause;
    png_longjmp(png, 1);
  }

  // libpng only warns if zlib's checksum is wrong behind the last row.
  static void WeighWarning(png_structp png, const char* text) {
    if (std::strcmp(text, "IDAT: incorrect data check") == 0) GiveUp(png, text);
  }

  // Returns the number of passes.
  int Start() {
    png_set_read_fn(png_, &rest_, [](png_structp png, png_bytep buffer, size_t count) {
      auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
      if (count > rest.size()) png_error(png, "its data ends too soon");
      std::memcpy(buffer, rest.data(), count);
      rest.remove_prefix(count);
    });
    // Text chunks are not inflated, and chunks on colour cannot make libpng drop the profile.
    constexpr std::string_view kSkipped("tEXt\0zTXt\0iTXt\0sPLT\0gAMA\0cHRM\0sRGB\0", 35);
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, Unsigned(kSkipped), kSkipped.size() / 5);
    png_set_crc_action(png_, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);  // zlib's own checksum covers the pixels.
    png_read_info(png_, info_);
    png_set_expand(png_);
    if (std::endian::native == std::endian::little) png_set_swap(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    return passes;
  }

  // In the standard's order of precedence.
  ColorProfile Profile() const {
    const auto chunk = [&](std::string_view name) { return FindPngChunk(file_, name).value_or(""); };
    if (const std::string_view codes = chunk("cICP"); codes.size() == 4) {
      return ColorProfile::FromCodePoints(codes[0], codes[1]);
    }
    char* name = nullptr;
    int compression = 0;
    png_bytep icc = nullptr;
    png_uint_32 length = 0;
    if (png_get_iCCP(png_, info_, &name, &compression, &icc, &length) != 0) {
      return ColorProfile::FromIcc(AsBytes(icc, length));
    }
    if (!chunk("sRGB").empty()) return {};
    const auto number = [](std::string_view content, size_t index) { return BigEndianAt(content, 4 * index, 4) / 1e5; };
    std::optional<double> gamma;
    if (const double inverse = number(chunk("gAMA"), 0); inverse > 0.1 && inverse < 10) gamma = 1 / inverse;
    std::optional<ColorProfile::Chromaticities> points;
    if (const std::string_view content = chunk("cHRM"); gamma && content.size() == 32) {
      points.emplace();
      for (size_t i = 0; i < points->size(); ++i) (*points)[i] = {number(content, 2 * i), number(content, 2 * i + 1)};
    }
    return ColorProfile::FromGamma(gamma, points);
  }

  std::string_view file_, rest_;
  std::string failure_;
  png_structp png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, GiveUp, WeighWarning);
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

std::optional<std::string_view> FindPngChunk(std::string_view png, std::string_view name) {
  constexpr size_t kChunkFrame = 12;  // Length and name before the data, a checksum after it.
  for (size_t at = kPngSignature.size(); at + kChunkFrame <= png.size();) {
    const size_t length = BigEndianAt(png, at, 4);
    if (HasAt(png, at + 4, name)) return png.substr(at + 8, length);
    if (HasAt(png, at + 4, "IEND")) break;
    at += kChunkFrame + length;
  }
  return std::nullopt;
}

std::unique_ptr<StillDecoder> NewPngDecoder() { return std::make_unique<PngDecoder>(); }

bool PngMayBeVideo(std::string_view file) {
  if (BigEndianAt(FindPngChunk(file, "acTL").value_or(""), 0, 4) > 1) return true;
  const std::optional<std::string_view> end = FindPngChunk(file, "IEND");
  return end && HasAt(file, end->data() - file.data() + 4, kPngSignature);
}

}  // namespace fovea
