#include <zlib.h>

#include <algorithm>
#include <map>
#include <mutex>

#include <isa-l/crc.h>
#include <libyuv/planar_functions.h>
#include <opencv2/core/utility.hpp>

#include "fovea/base/spare_threads.h"
#include "fovea/base/status.h"
#include "fovea/media/png_bands.h"
#include "fovea/media/writer.h"
#include "src/media/png_band.h"
#include "src/media/signature.h"

namespace fovea {
namespace {

std::string PngNumber(size_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

std::string PngChunkEnd(std::string_view name, std::string_view content) {
  uint32_t sum = 0;
  for (const std::string_view part : {name, content}) {
    sum = crc32_gzip_refl(sum, reinterpret_cast<const uint8_t*>(part.data()), part.size());
  }
  return PngNumber(sum);
}

std::string PngChunk(std::string_view name, std::string_view content) {
  return PngNumber(content.size()).append(name).append(content).append(PngChunkEnd(name, content));
}

// Small enough to stay in the cache and to be shared out evenly, and large enough to pay for its codes.
int PngBandRows(cv::Size size) {
  constexpr int kLeastBytes = 192 << 10, kMostBytes = 1536 << 10;
  return std::clamp(cv::divUp(size.height, 8), cv::divUp(kLeastBytes, 3 * size.width),
                    cv::divUp(kMostBytes, 3 * size.width));
}

}  // namespace

absl::Status WritePng(cv::Size size, const RowSource& rows,
                      const std::function<absl::Status(std::string_view)>& append) {
  if (size.empty()) return InvalidArgument("a PNG needs at least one pixel");
  absl::Status status;
  const auto write = [&](std::string_view bytes) {
    if (status.ok()) status = append(bytes);
  };
  const std::string eight_bit_rgb = {8, 2, 0, 0, 0};
  std::string between(kPngSignature);  // What comes before the next band.
  between += PngChunk("IHDR", PngNumber(size.width) + PngNumber(size.height) + eight_bit_rgb);
  between += PngChunk("pHYs", PngNumber(1) + PngNumber(1) + '\0');  // Square pixels.
  between += PngChunk("IDAT", "\x78\x01");                          // The header of a zlib stream.

  std::mutex mutex;
  std::map<int, PngBand> early;
  int written = 0;
  uint32_t checksum = 1;
  const int band_rows = PngBandRows(size);
  ShareWork(cv::divUp(size.height, band_rows), [&](int i) {
    PngBand made(rows({i * band_rows, std::min((i + 1) * band_rows, size.height)}));
    std::unique_lock lock(mutex);
    early.emplace(i, std::move(made));
    // While one thread writes, the others find no band whose turn it is, and go on to make the next.
    while (const auto due = early.extract(written)) {
      lock.unlock();
      const PngBand& band = due.mapped();
      write(between + PngNumber(band.packed().size()) + "IDAT");
      write(band.packed());
      between = PngChunkEnd("IDAT", band.packed());
      checksum = adler32_combine(checksum, band.checksum, static_cast<z_off_t>(band.filtered_length));
      lock.lock();
      ++written;
    }
  });
  const std::string empty_last_block = {3, 0};
  write(between + PngChunk("IDAT", empty_last_block + PngNumber(checksum)) + PngChunk("IEND", ""));
  return status;
}

absl::StatusOr<std::string> EncodePng(const cv::Mat3b& bgr) {
  std::string png;
  const auto append = [&](std::string_view bytes) {
    png += bytes;
    return absl::OkStatus();
  };
  const auto in_rgb = [&](cv::Range rows) {
    cv::Mat3b rgb(rows.size(), bgr.cols);
    libyuv::RAWToRGB24(bgr.ptr(rows.start), static_cast<int>(bgr.step[0]), rgb.data, 3 * rgb.cols, rgb.cols, rgb.rows);
    return rgb;
  };
  FOVEA_RETURN_IF_ERROR(WritePng(bgr.size(), in_rgb, append));
  return png;
}

}  // namespace fovea
