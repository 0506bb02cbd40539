#include <png.h>

#include <csetjmp>
#include <cstring>

#include "src/media/convert.h"
#include "src/media/orientation.h"
#include "src/media/plain_still.h"
#include "src/media/signature.h"

namespace fovea {
namespace {

// libpng's decoder, set to give gray, BGR or BGRA in bytes.
class PngDecoder {
 public:
  explicit PngDecoder(std::string_view bytes) : rest_(bytes) {}
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  // False also for 16 bits.
  bool ReadHeader() {
    if (info_ == nullptr) return false;
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    png_set_read_fn(png_, &rest_, [](png_structp png, png_bytep buffer, size_t count) {
      auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
      if (count > rest.size()) png_longjmp(png, 1);
      std::memcpy(buffer, rest.data(), count);
      rest.remove_prefix(count);
    });
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // Texts and profiles stay packed.
    png_set_crc_action(png_, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);          // zlib's own sum covers the pixels.
    png_set_benign_errors(png_, 0);
    png_read_info(png_, info_);
    return png_get_bit_depth(png_, info_) <= 8;
  }

  cv::Size size() const {
    return {static_cast<int>(png_get_image_width(png_, info_)), static_cast<int>(png_get_image_height(png_, info_))};
  }

  bool ReadPixels(cv::Mat& pixels) {
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    png_set_expand(png_);
    png_set_bgr(png_);
    if (HasAlpha()) png_set_gray_to_rgb(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    pixels.create(size(), CV_8UC(png_get_channels(png_, info_)));
    for (int row = 0; row < passes * pixels.rows; ++row) png_read_row(png_, pixels.ptr(row % pixels.rows), nullptr);
    png_read_end(png_, nullptr);
    return true;
  }

  size_t bytes_left() const { return rest_.size(); }

 private:
  bool HasAlpha() const {
    return (png_get_color_type(png_, info_) & PNG_COLOR_MASK_ALPHA) != 0 ||
           png_get_valid(png_, info_, PNG_INFO_tRNS) != 0;
  }

  std::string_view rest_;
  png_structp png_ = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr, [](png_structp png, const char*) { png_longjmp(png, 1); },
      [](png_structp, const char*) {});
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

std::optional<PlainStill> DecodePlainPng(std::string_view bytes, const FrameLimits& limits) {
  const std::string_view densities = FindPngChunk(bytes, "pHYs").value_or("");
  if (densities.size() >= 8 && densities.substr(0, 4) != densities.substr(4, 4)) return std::nullopt;
  if (FindPngChunk(bytes, "acTL")) return std::nullopt;

  PngDecoder decoder(bytes);
  if (!decoder.ReadHeader() || !limits.Check(decoder.size().width, decoder.size().height).ok()) return std::nullopt;
  cv::Mat pixels;
  if (!decoder.ReadPixels(pixels)) return std::nullopt;
  if (pixels.channels() == 4) LayOverGrey(pixels);

  Picture picture = Picture::FromMat(pixels);
  const Orientation turn = OrientationOfPng(bytes).value_or(Orientation());
  picture.geometry.quarter_turns = turn.quarter_turns;
  picture.geometry.mirrored = turn.mirrored;
  return PlainStill{std::move(picture), bytes.size() - decoder.bytes_left()};
}

}  // namespace fovea
