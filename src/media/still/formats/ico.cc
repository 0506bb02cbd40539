// ICO: the largest of its icons, which is a PNG, or a bitmap with a mask. libav would ignore the mask.
#include "src/media/still/bytes.h"
#include "src/media/still/canvas.h"
#include "src/media/still/formats.h"

namespace fovea {
namespace {

std::string_view LargestIcon(std::string_view file) {
  std::string_view largest;
  std::pair<uint32_t, uint32_t> best;
  for (size_t i = 0; i < LittleEndianAt(file, 4, 2); ++i) {
    const std::string_view entry = Slice(file, 6 + 16 * i, 16);
    const auto side = [&](size_t at) { return (LittleEndianAt(entry, at, 1) + 255) % 256 + 1; };  // 0 means 256.
    const std::pair pixels_and_bits(side(0) * side(1), LittleEndianAt(entry, 6, 2));
    if (pixels_and_bits <= best) continue;
    best = pixels_and_bits;
    largest = Slice(file, LittleEndianAt(entry, 12, 4));
  }
  return largest;
}

class IcoDecoder : public StillDecoder {
 public:
  absl::StatusOr<StillHeader> ReadHeader(std::string_view bytes) override {
    constexpr size_t kBitmapHeader = 40;
    const std::string_view icon = LargestIcon(bytes);
    if (icon.starts_with(kPngSignature)) return (png_ = NewPngDecoder())->ReadHeader(icon);
    if (icon.size() < kBitmapHeader) return DamagedStill("ICO", "its data ends too soon");
    // The height counts the mask too.
    const cv::Size size = ClaimedStillSize(LittleEndianAt(icon, 4, 4), LittleEndianAt(icon, 8, 4) / 2);
    bits_ = LittleEndianAt(icon, 14, 2);
    if (LittleEndianAt(icon, 16, 4) != 0 || (bits_ != 1 && bits_ != 4 && bits_ != 8 && bits_ != 24 && bits_ != 32)) {
      return UnsupportedStill("ICO", "its bitmap's coding");
    }
    const size_t stated_colors = LittleEndianAt(icon, 32, 4);
    palette_ = Slice(icon, LittleEndianAt(icon, 0, 4));
    rows_ = Slice(palette_, bits_ > 8 ? 0 : 4 * (stated_colors > 0 ? stated_colors : size_t{1} << bits_));
    const size_t pixel_bytes = RowBytes(size.width, bits_) * size.height;
    mask_ = Slice(rows_, pixel_bytes);
    if (rows_.size() < pixel_bytes + (bits_ == 32 ? 0 : RowBytes(size.width, 1) * size.height)) {
      return DamagedStill("ICO", "its data ends too soon");
    }
    return StillHeader{.stored_size = size,
                       .decoding_bytes = Canvas::Bytes(size, /*alpha=*/true) + 4 * PixelCount(size)};
  }

  absl::StatusOr<Picture> Decode(const StillHeader& header) override {
    if (png_) return png_->Decode(header);
    cv::Mat4b rgba(header.stored_size);
    bool has_alpha = false;
    ForEachPixel(rgba, [&](cv::Vec4b& pixel, size_t x, size_t row) {
      const std::string_view line = Slice(rows_, row * RowBytes(rgba.cols, bits_));
      const uint32_t bgra = bits_ > 8 ? LittleEndianAt(line, x * bits_ / 8, bits_ / 8)
                                      : LittleEndianAt(palette_, 4 * SmallNumberAt(line, x, bits_), 3);
      pixel = cv::Vec4b(bgra >> 16, bgra >> 8, bgra, bgra >> 24);
      has_alpha = has_alpha || pixel[3] != 0;
    });
    if (!has_alpha) {
      ForEachPixel(rgba, [&](cv::Vec4b& pixel, size_t x, size_t row) {
        pixel[3] = SmallNumberAt(Slice(mask_, row * RowBytes(rgba.cols, 1)), x, 1) == 0 ? 255 : 0;
      });
    }
    Canvas canvas(rgba.size(), rgba.type(), Alpha::kStraight, {});
    canvas.Add(rgba);
    return canvas.picture();
  }

 private:
  static size_t RowBytes(size_t width, size_t bits) { return (width * bits + 31) / 32 * 4; }

  static size_t SmallNumberAt(std::string_view row, size_t index, size_t bits) {
    return (LittleEndianAt(row, index * bits / 8, 1) >> (8 - bits - index * bits % 8)) % (1U << bits);
  }

  // The file's rows run from the bottom up.
  static void ForEachPixel(cv::Mat4b& pixels, const auto& visit) {
    for (int y = 0; y < pixels.rows; ++y) {
      for (int x = 0; x < pixels.cols; ++x) visit(pixels(y, x), x, pixels.rows - 1 - y);
    }
  }

  std::unique_ptr<StillDecoder> png_;
  std::string_view palette_, rows_, mask_;
  size_t bits_ = 0;
};

}  // namespace

std::unique_ptr<StillDecoder> NewIcoDecoder() { return std::make_unique<IcoDecoder>(); }

}  // namespace fovea
