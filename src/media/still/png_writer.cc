// ISA-L compresses, three to six times as fast as the zlib that libpng is tied to, and to no larger files.
#include "src/media/still/png_writer.h"

#include <endian.h>

#include <algorithm>
#include <vector>

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <opencv2/imgproc.hpp>

#include "fovea/base/status.h"
#include "src/base/parallel.h"
#include "src/media/still/bytes.h"
#include "src/media/still/formats.h"

namespace fovea {
namespace {

std::string BigEndianBytes(uint32_t number) {
  number = htobe32(number);
  return std::string(AsBytes(&number, sizeof(number)));
}

std::string PngChunk(std::string_view type, std::string_view content) {
  std::string chunk = BigEndianBytes(content.size()).append(type).append(content);
  return chunk.append(BigEndianBytes(crc32_gzip_refl(0, reinterpret_cast<uint8_t*>(&chunk[4]), chunk.size() - 4)));
}

// PNG's filter "Up": each row starts with its number, 2, and holds the differences from the row above.
cv::Mat1b FilterUp(const cv::Mat1b& rows, const cv::Mat1b& above_first) {
  cv::Mat1b filtered(rows.rows, 1 + rows.cols);
  for (int y = 0, width = rows.cols; y < rows.rows; ++y) {
    const uint8_t *row = rows[y], *above = y > 0 ? rows[y - 1] : above_first[0];
    uint8_t* const to = filtered[y];
    to[0] = 2;
#pragma omp simd
    for (int x = 0; x < width; ++x) to[1 + x] = row[x] - above[x];
  }
  return filtered;
}

absl::Status WriteDataChunks(isal_zstream& stream, const cv::Mat1b& filtered, const ByteSink& append) {
  std::vector<uint8_t> buffer(1 << 18);
  stream.next_in = filtered.data;
  stream.avail_in = filtered.total();
  do {
    stream.next_out = buffer.data();
    stream.avail_out = buffer.size();
    if (isal_deflate(&stream) != COMP_OK) return absl::InternalError("cannot compress the PNG");
    FOVEA_RETURN_IF_ERROR(append(PngChunk("IDAT", AsBytes(buffer.data(), buffer.size() - stream.avail_out))));
  } while (stream.avail_in > 0 || (stream.end_of_stream != 0 && stream.internal_state.state != ZSTATE_END));
  return absl::OkStatus();
}

}  // namespace

absl::Status WritePng(cv::Size size, const RowSource& rows, const ByteSink& append, bool alpha) {
  using namespace std::string_literals;
  constexpr int kBandPixels = 1 << 18;
  if (size.empty()) return InvalidArgument("a PNG needs at least one pixel");
  const std::string header = BigEndianBytes(size.width) + BigEndianBytes(size.height) +
                             (alpha ? "\x08\x06\0\0\0"s : "\x08\x02\0\0\0"s);  // 8-bit RGB(A).
  absl::Status status = append(std::string(kPngSignature) + PngChunk("IHDR", header));

  const auto stream = std::make_unique<isal_zstream>();
  std::vector<uint8_t> workspace(ISAL_DEF_LVL1_DEFAULT);
  isal_deflate_init(stream.get());
  stream->gzip_flag = IGZIP_ZLIB;
  stream->level = 1;
  stream->level_buf = workspace.data();
  stream->level_buf_size = workspace.size();

  const int band_rows = std::max(16, kBandPixels / size.width);
  cv::Mat1b ready, next, last_row = cv::Mat1b::zeros(1, (alpha ? 4 : 3) * size.width);
  for (int top = 0; top < size.height + band_rows && status.ok(); top += band_rows) {
    stream->end_of_stream = top >= size.height ? 1 : 0;
    ParallelFor(2, [&](int part) {  // One band is compressed while the next is made.
      if (part == 0 && top > 0) status = WriteDataChunks(*stream, ready, append);
      if (part == 0 || top >= size.height) return;
      const cv::Mat1b band = rows({top, std::min(top + band_rows, size.height)}).reshape(1);
      next = FilterUp(band, last_row);
      band.row(band.rows - 1).copyTo(last_row);
    });
    ready = next;
  }
  return status.ok() ? append(PngChunk("IEND", "")) : status;
}

absl::Status WritePng(const cv::Mat& pixels, const ByteSink& append) {
  const bool alpha = pixels.channels() == 4;
  const auto in_rgb = [&](cv::Range rows) {
    cv::Mat rgb;
    cv::cvtColor(pixels.rowRange(rows), rgb, alpha ? cv::COLOR_BGRA2RGBA : cv::COLOR_BGR2RGB);
    return rgb;
  };
  return WritePng(pixels.size(), in_rgb, append, alpha);
}

absl::StatusOr<std::string> EncodePng(const cv::Mat3b& bgr) {
  std::string png;
  const auto append = [&](std::string_view bytes) {
    png += bytes;
    return absl::OkStatus();
  };
  FOVEA_RETURN_IF_ERROR(WritePng(bgr, append));
  return png;
}

}  // namespace fovea
