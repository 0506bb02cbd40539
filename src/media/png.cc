#include <zlib.h>

#include <algorithm>
#include <memory>
#include <vector>

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <libyuv/planar_functions.h>
#include <opencv2/core/hal/intrin.hpp>
#include <opencv2/core/utility.hpp>

#include "fovea/base/spare_threads.h"
#include "fovea/base/status.h"
#include "fovea/media/writer.h"
#include "src/media/signature.h"

namespace fovea {
namespace {

constexpr int kPngBandBytes = 192 << 10;  // Rows are packed in bands, which stay in the cache and need no other.

std::string PngNumber(size_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

std::string PngChunk(std::string_view name, std::string_view content) {
  std::string chunk = PngNumber(content.size());
  chunk.reserve(content.size() + 12);
  chunk.append(name).append(content);
  chunk += PngNumber(crc32_gzip_refl(0, reinterpret_cast<const uint8_t*>(&chunk[4]), chunk.size() - 4));
  return chunk;
}

void SubtractWrapping(const uint8_t* from, const uint8_t* what, int count, uint8_t* result) {
  int i = 0;
  for (constexpr int kLanes = cv::v_uint8x16::nlanes; i + kLanes <= count; i += kLanes) {
    cv::v_store(result + i, cv::v_sub_wrap(cv::v_load(from + i), cv::v_load(what + i)));
  }
  for (; i < count; ++i) result[i] = from[i] - what[i];
}

// Each row as its filter's number, and then as RGB less the row above.
cv::Mat1b FilteredRows(const cv::Mat3b& bgr, cv::Range rows) {
  constexpr uint8_t kFilterUp = 2;
  const int bytes = 3 * bgr.cols;
  cv::Mat1b filtered(rows.size(), 1 + bytes);
  std::vector<uint8_t> change(bytes);
  for (int y = rows.start; y < rows.end; ++y) {
    if (y > 0) SubtractWrapping(bgr.ptr(y), bgr.ptr(y - 1), bytes, change.data());
    uint8_t* row = filtered[y - rows.start];
    row[0] = kFilterUp;
    libyuv::RAWToRGB24(y > 0 ? change.data() : bgr.ptr(y), 0, row + 1, 0, bgr.cols, 1);
  }
  return filtered;
}

struct PngBand {
  std::string chunk;
  uint32_t checksum = 0;  // Of the filtered rows.
  int64_t length = 0;
};

// Its blocks end on a whole byte, so bands can be joined.
PngBand PackedBand(const cv::Mat1b& filtered, bool last) {
  const size_t length = filtered.total(), room = length + length / 64 + 1024;
  const auto memory = std::make_unique_for_overwrite<uint8_t[]>(ISAL_DEF_LVL1_DEFAULT + room);
  const auto packer = std::make_unique<isal_zstream>();  // The next call leaves some of its fields as they are.
  isal_deflate_stateless_init(packer.get());
  packer->level = 1;  // As small as zlib's first level on photographs, in an eighth of its time.
  packer->level_buf = memory.get();
  packer->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
  packer->flush = FULL_FLUSH;
  packer->end_of_stream = last ? 1 : 0;
  packer->next_in = filtered.data;
  packer->avail_in = length;
  uint8_t* const packed = packer->next_out = memory.get() + ISAL_DEF_LVL1_DEFAULT;
  packer->avail_out = room;
  CV_Assert(isal_deflate_stateless(packer.get()) == COMP_OK);
  return {PngChunk("IDAT", {reinterpret_cast<char*>(packed), packer->total_out}),
          isal_adler32(1, filtered.data, length), static_cast<int64_t>(length)};
}

}  // namespace

absl::StatusOr<std::string> EncodePng(const cv::Mat3b& bgr) {
  if (bgr.empty()) return InvalidArgument("a PNG needs at least one pixel");
  const int band_rows = cv::divUp(kPngBandBytes, 3 * bgr.cols);
  std::vector<PngBand> bands(cv::divUp(bgr.rows, band_rows));
  ShareWork(static_cast<int>(bands.size()), [&](int i) {
    const cv::Range rows(i * band_rows, std::min((i + 1) * band_rows, bgr.rows));
    bands[i] = PackedBand(FilteredRows(bgr, rows), /*last=*/rows.end == bgr.rows);
  });

  size_t size = 128;  // For the small chunks.
  for (const PngBand& band : bands) size += band.chunk.size();
  std::string png(kPngSignature);
  png.reserve(size);
  const std::string eight_bit_rgb = {8, 2, 0, 0, 0};
  png += PngChunk("IHDR", PngNumber(bgr.cols) + PngNumber(bgr.rows) + eight_bit_rgb);
  png += PngChunk("pHYs", PngNumber(1) + PngNumber(1) + '\0');  // Square pixels.
  png += PngChunk("IDAT", "\x78\x01");                          // The header of a zlib stream.
  uint32_t checksum = 1;
  for (const PngBand& band : bands) {
    png += band.chunk;
    checksum = adler32_combine(checksum, band.checksum, band.length);
  }
  png += PngChunk("IDAT", PngNumber(checksum)) + PngChunk("IEND", "");
  return png;
}

}  // namespace fovea
