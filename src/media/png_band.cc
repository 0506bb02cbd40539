#include "src/media/png_band.h"

#include <algorithm>
#include <optional>
#include <vector>

#include <isa-l/igzip_lib.h>
#include <opencv2/core/hal/intrin.hpp>

#include "src/media/literal_packer.h"

namespace fovea {
namespace {

void SubtractWrapping(const uint8_t* from, const uint8_t* what, size_t count, uint8_t* result) {
  size_t i = 0;
  for (constexpr size_t kLanes = cv::v_uint8x16::nlanes; i + kLanes <= count; i += kLanes) {
    cv::v_store(result + i, cv::v_sub_wrap(cv::v_load(from + i), cv::v_load(what + i)));
  }
  for (; i < count; ++i) result[i] = from[i] - what[i];
}

// Makes a row into its filter's number, and then its pixels less those above, or in the first row those to the left.
// Paeth's filter would save a tenth of the bytes, but take longer than packing them.
class PngFilter {
 public:
  explicit PngFilter(const cv::Mat3b& rgb) : rgb_(rgb), result_(1 + size_t{3} * rgb.cols) {}

  size_t row_bytes() const { return result_.size(); }

  std::span<const uint8_t> Row(int y) {
    constexpr uint8_t kFilterLeft = 1, kFilterUp = 2;
    const uint8_t* const row = rgb_.ptr(y);
    result_[0] = y == 0 ? kFilterLeft : kFilterUp;
    if (y == 0) {
      SubtractWrapping(row + 3, row, row_bytes() - 4, std::copy_n(row, 3, &result_[1]));
    } else {
      SubtractWrapping(row, rgb_.ptr(y - 1), row_bytes() - 1, &result_[1]);
    }
    return result_;
  }

 private:
  const cv::Mat3b& rgb_;
  std::vector<uint8_t> result_;
};

// From a few rows. Nothing if the band is small, or mostly flat or gray: then a search for repeats pays.
std::optional<LiteralPacker::Counts> CountsOfPhoto(PngFilter& filter, int rows) {
  constexpr size_t kLeastBytes = 64 << 10, kSampleBytes = 24 << 10;
  constexpr double kMostRepeated = 0.72;
  if (rows * filter.row_bytes() < kLeastBytes) return std::nullopt;
  const int samples = std::min(rows, std::max(3, static_cast<int>(kSampleBytes / filter.row_bytes())));
  LiteralPacker::Counts counts{};
  size_t repeated = 0;
  for (int i = 0; i < samples; ++i) {
    for (uint8_t last = 0; const uint8_t byte : filter.Row((2 * i + 1) * rows / (2 * samples))) {
      ++counts[byte];
      repeated += byte == std::exchange(last, byte) ? 1 : 0;
    }
  }
  if (static_cast<double>(repeated) > kMostRepeated * static_cast<double>(samples * filter.row_bytes())) return {};
  return counts;
}

size_t PackWithRepeats(std::vector<uint8_t>& filtered, uint8_t* destination) {
  const auto scratch = std::make_unique_for_overwrite<uint8_t[]>(ISAL_DEF_LVL1_DEFAULT);
  const auto packer = std::make_unique<isal_zstream>();  // The next call leaves some of its fields as they are.
  isal_deflate_stateless_init(packer.get());
  packer->level = 1;
  packer->level_buf = scratch.get();
  packer->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
  packer->flush = FULL_FLUSH;
  packer->end_of_stream = 0;
  packer->next_in = filtered.data();
  packer->avail_in = filtered.size();
  packer->next_out = destination;
  packer->avail_out = LiteralPacker::Room(filtered.size());
  CV_Assert(isal_deflate_stateless(packer.get()) == COMP_OK);
  return packer->total_out;
}

}  // namespace

PngBand::PngBand(const cv::Mat3b& rgb) {
  PngFilter filter(rgb);
  filtered_length = rgb.rows * filter.row_bytes();
  memory = std::make_unique_for_overwrite<uint8_t[]>(LiteralPacker::Room(filtered_length));
  const auto each_row = [&](const auto& take) {
    for (int y = 0; y < rgb.rows; ++y) {
      const std::span<const uint8_t> row = filter.Row(y);
      checksum = isal_adler32(checksum, row.data(), row.size());
      take(row);
    }
  };
  if (const std::optional<LiteralPacker::Counts> counts = CountsOfPhoto(filter, rgb.rows)) {
    LiteralPacker packer(*counts, memory.get());
    each_row([&](std::span<const uint8_t> row) { packer.Add(row); });
    packed_length = packer.Finish() - memory.get();
  } else {
    std::vector<uint8_t> filtered;
    filtered.reserve(filtered_length);
    each_row([&](std::span<const uint8_t> row) { filtered.insert(filtered.end(), row.begin(), row.end()); });
    packed_length = PackWithRepeats(filtered, memory.get());
  }
}

}  // namespace fovea
