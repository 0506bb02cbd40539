#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <csetjmp>

#include <opencv2/imgproc.hpp>

#include "fovea/base/status.h"
#include "src/base/spare_threads.h"
#include "src/media/still/bytes.h"
#include "src/media/still/png_bands.h"
#include "src/media/write/writer.h"

namespace fovea {
namespace {

class PngEncoder {
 public:
  explicit PngEncoder(const ByteSink& append) : append_(append) {
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_write_fn(png_, this, Append, [](png_structp) {});
  }
  PngEncoder(const PngEncoder&) = delete;
  PngEncoder& operator=(const PngEncoder&) = delete;
  ~PngEncoder() { png_destroy_write_struct(&png_, &info_); }

  const absl::Status& status() const { return status_; }

  void Start(cv::Size size) {
    Try([&] {
      png_set_IHDR(png_, info_, size.width, size.height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                   PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
      // Several times quicker than the defaults, and for a photo about as small.
      png_set_filter(png_, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
      png_set_compression_level(png_, Z_BEST_SPEED);
      png_set_compression_strategy(png_, Z_RLE);
      png_set_compression_buffer_size(png_, 1 << 18);
      png_write_info(png_, info_);
    });
  }

  void Write(const cv::Mat3b& rgb) {
    Try([&] {
      for (int y = 0; y < rgb.rows; ++y) png_write_row(png_, rgb.ptr(y));
    });
  }

  void Finish() {
    Try([&] { png_write_end(png_, nullptr); });
  }

 private:
  // libpng jumps out of `calls` when it gives up.
  void Try(const auto& calls) {
    if (!status_.ok()) return;
    if (setjmp(png_jmpbuf(png_)) == 0) calls();
  }

  static void Append(png_structp png, png_bytep bytes, size_t count) {
    auto& encoder = *static_cast<PngEncoder*>(png_get_io_ptr(png));
    if (encoder.status_.ok()) encoder.status_ = encoder.append_(AsBytes(bytes, count));
  }

  [[noreturn]] static void GiveUp(png_structp png, const char* cause) {
    *static_cast<absl::Status*>(png_get_error_ptr(png)) = InvalidArgument("cannot write the PNG: {}", cause);
    png_longjmp(png, 1);
  }

  const ByteSink& append_;
  absl::Status status_;
  png_structp png_ = png_create_write_struct(PNG_LIBPNG_VER_STRING, &status_, GiveUp, [](png_structp, const char*) {});
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

absl::Status WritePng(cv::Size size, const RowSource& rows, const ByteSink& append) {
  constexpr int kBandPixels = 1 << 19;
  if (size.empty()) return InvalidArgument("a PNG needs at least one pixel");
  PngEncoder encoder(append);
  encoder.Start(size);
  const int band_rows = std::max(16, kBandPixels / size.width);
  cv::Mat3b ready, next;
  for (int top = 0; top < size.height && encoder.status().ok(); top += band_rows) {
    ShareWork(2, [&](int part) {  // A spare thread makes the next band meanwhile.
      if (part == 0) return encoder.Write(ready);
      next = rows({top, std::min(top + band_rows, size.height)});
    });
    ready = next;
  }
  encoder.Write(ready);
  encoder.Finish();
  return encoder.status();
}

absl::StatusOr<std::string> EncodePng(const cv::Mat3b& bgr) {
  std::string png;
  const auto append = [&](std::string_view bytes) {
    png += bytes;
    return absl::OkStatus();
  };
  const auto in_rgb = [&](cv::Range rows) {
    cv::Mat3b rgb;
    cv::cvtColor(bgr.rowRange(rows), rgb, cv::COLOR_BGR2RGB);
    return rgb;
  };
  FOVEA_RETURN_IF_ERROR(WritePng(bgr.size(), in_rgb, append));
  return png;
}

}  // namespace fovea
