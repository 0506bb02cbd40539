#include "src/media/jpeg_scan.h"

#include <endian.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace fovea {
namespace {

constexpr size_t kLongestBlockBytes = 4 * DCTSIZE2 + 24;  // With what is fetched ahead.

// Where each coefficient lies in its block, in the order of the data: back and forth along the diagonals.
constexpr auto kZigzag = [] {
  std::array<uint8_t, DCTSIZE2> places{};
  for (int diagonal = 0, next = 0; diagonal < 2 * DCTSIZE - 1; ++diagonal) {
    for (int i = 0; i <= diagonal; ++i) {
      const int row = diagonal % 2 == 1 ? i : diagonal - i, column = diagonal - row;
      if (row < DCTSIZE && column < DCTSIZE) places[next++] = row * DCTSIZE + column;
    }
  }
  return places;
}();

// At least 57 of them, from the top bit down.
uint64_t BitsFrom(const uint8_t* data, size_t position) {
  uint64_t word = 0;
  std::memcpy(&word, data + position / 8, sizeof word);
  return be64toh(word) << position % 8;
}

// The top bits. A negative number starts with a zero, and has the bits of its magnitude inverted.
int SignedNumber(uint64_t bits, int length) {
  const int64_t negative = static_cast<int64_t>(~bits) >> 63;
  const auto magnitude = static_cast<int64_t>((bits ^ negative) >> 1 >> (63 - length));
  return static_cast<int>((magnitude ^ negative) - negative);
}

}  // namespace

JpegScan::Symbol JpegScan::Codes::SymbolOf(int index, int code_length) const {
  constexpr int kLongestRun = 15;
  const int zeros = table->huffval[index] / 16, number_length = table->huffval[index] % 16;
  return {static_cast<uint8_t>(code_length + number_length), static_cast<uint8_t>(code_length),
          static_cast<uint8_t>(number_length),
          static_cast<uint8_t>(number_length > 0 || zeros == kLongestRun ? zeros + 1 : 0)};
}

void JpegScan::Codes::Learn(const JHUFF_TBL& source) {
  table = &source;
  auto next = quick.begin();
  for (int length = 1, index = 0; length <= kQuickBits; ++length) {
    for (int i = 0; i < source.bits[length]; ++i) {
      next = std::fill_n(next, 1 << (kQuickBits - length), SymbolOf(index++, length));
    }
  }
}

JpegScan::Symbol JpegScan::Codes::Search(uint64_t bits) const {
  for (int length = 1, first_code = 0, first_index = 0; length <= 16; ++length) {
    const int count = table->bits[length], rank = static_cast<int>(bits >> (64 - length)) - first_code;
    if (rank < count) return SymbolOf(first_index + rank, length);
    first_code = 2 * (first_code + count);
    first_index += count;
  }
  return {};
}

JpegScan::JpegScan(const jpeg_decompress_struct& jpeg)
    : jpeg_(jpeg),
      rest_(reinterpret_cast<const char*>(jpeg.src->next_input_byte), jpeg.src->bytes_in_buffer),
      data_(std::make_unique_for_overwrite<uint8_t[]>(rest_.size() + kLongestBlockBytes)) {
  constexpr int kLargestDc = 1024 + 384;  // Black or white, and the overshoot with which some encoders avoid ringing.
  for (int i = 0; i < jpeg.comps_in_scan; ++i) {
    const jpeg_component_info& info = *jpeg.cur_comp_info[i];
    components_[i].dc.Learn(*jpeg.dc_huff_tbl_ptrs[info.dc_tbl_no]);
    components_[i].ac.Learn(*jpeg.ac_huff_tbl_ptrs[info.ac_tbl_no]);
    components_[i].largest_dc = kLargestDc / std::max<int>(info.quant_table->quantval[0], 1) + 1;
  }
  StartInterval();
}

// Leaves `rest_` at the last FF before the next marker's code, or empty.
void JpegScan::StartInterval() {
  uint8_t* end = data_.get();
  for (;;) {
    const size_t plain = std::min(rest_.find('\xFF'), rest_.size());
    end = std::copy_n(reinterpret_cast<const uint8_t*>(rest_.data()), plain, end);
    const size_t code = rest_.find_first_not_of('\xFF', plain);
    rest_.remove_prefix(code == std::string_view::npos ? rest_.size() : code - 1);
    if (rest_.empty() || rest_[1] != 0) break;
    *end++ = 0xFF;
    rest_.remove_prefix(2);
  }
  std::fill_n(end, kLongestBlockBytes, 0xFF);
  size_ = 8 * (end - data_.get());
  position_ = 0;
  units_ = 0;
  for (Component& component : components_) component.last_dc = 0;
}

bool JpegScan::ReadUnit(JBLOCKROW* blocks) {
  if (units_ == jpeg_.restart_interval && units_ > 0) {
    const auto expected = static_cast<char>(JPEG_RST0 + restarts_++ % 8);
    if (HasUnitsLeftOver() || rest_.empty() || rest_[1] != expected) return false;
    rest_.remove_prefix(2);
    StartInterval();
  }
  ++units_;
  return ReadBlocks(blocks);
}

bool JpegScan::ReadBlocks(JBLOCKROW* blocks) {
  for (int i = 0; i < jpeg_.blocks_in_MCU; ++i) {
    if (!ReadBlock(components_[jpeg_.MCU_membership[i]], *blocks[i]) || position_ > size_) return false;
  }
  return true;
}

bool JpegScan::ReadBlock(Component& component, JCOEF* block) {
  const uint8_t* const data = data_.get();
  size_t position = position_;
  uint64_t ahead = BitsFrom(data, position);
  Symbol symbol;
  // The next symbol is looked up in what is left of these bits, so that it need not wait for its own.
  const auto read = [&](const Codes& codes) __attribute__((always_inline)) {
    const uint64_t bits = BitsFrom(data, position);
    symbol = codes.quick[ahead >> (64 - Codes::kQuickBits)];
    if (symbol.length == 0) [[unlikely]] {
      symbol = codes.Search(bits);
    }
    position += symbol.length;
    ahead = bits << symbol.length;
    return SignedNumber(bits << symbol.code_length, symbol.number_length);
  };

  component.last_dc += read(component.dc);
  if (symbol.length == 0 || std::abs(component.last_dc) > component.largest_dc) return false;
  block[0] = static_cast<JCOEF>(component.last_dc);
  for (size_t index = 0; index < DCTSIZE2 - 1;) {
    const int number = read(component.ac);
    if (symbol.step == 0) break;
    index += symbol.step;
    if (index < DCTSIZE2) {
      block[kZigzag[index]] = static_cast<JCOEF>(number);
    } else if (symbol.number_length > 0) {
      return false;
    }
  }
  position_ = position;
  return symbol.length > 0;
}

bool JpegScan::HasUnitsLeftOver() {
  const uint8_t *unread = data_.get() + (position_ + 7) / 8, *end = data_.get() + size_ / 8;
  if (std::all_of(unread, end, [](uint8_t byte) { return byte == 0; })) return false;
  JBLOCK ignored;
  std::array<JBLOCKROW, D_MAX_BLOCKS_IN_MCU> blocks;
  blocks.fill(&ignored);
  for (size_t units = 1; ReadBlocks(blocks.data()); ++units) {
    // Units fill their last byte with ones. Some encoders write whole rows below the picture.
    const bool ends = size_ - position_ < 8 && BitsFrom(data_.get(), position_) >> 56 == 0xFF;
    if (ends) return units % jpeg_.MCUs_per_row != 0;
  }
  return false;
}

}  // namespace fovea
