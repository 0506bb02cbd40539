#include "src/media/literal_packer.h"

#include <endian.h>

#include <algorithm>
#include <cstring>

#include <isa-l/igzip_lib.h>
#include <opencv2/core/base.hpp>

namespace fovea {

inline void LiteralPacker::BitSink::Put(uint64_t bits, uint64_t length) {
  waiting |= bits << count;
  count += length;
  const uint64_t word = htole64(waiting);
  std::memcpy(next, &word, sizeof word);
  next += count / 8;
  waiting >>= count & 56;
  count %= 8;
}

LiteralPacker::LiteralPacker(const Counts& counts, uint8_t* destination) : sink_{destination} {
  const auto histogram = std::make_unique<isal_huff_histogram>();
  std::ranges::transform(counts, histogram->lit_len_histogram, [](uint64_t count) { return count + 1; });
  isal_hufftables codes;
  CV_Assert(isal_create_hufftables(&codes, histogram.get()) == 0);
  std::copy_n(codes.lit_table, bits_.size(), bits_.begin());
  std::copy_n(codes.lit_table_sizes, lengths_.size(), lengths_.begin());

  std::array<uint32_t, 256> room_for;  // Multiplying by it makes room for that byte's code.
  for (size_t first = 0; first < 256; ++first) room_for[first] = 1U << lengths_[first];
  for (size_t second = 0; second < 256; ++second) {
    const uint32_t bits = codes.lit_table[second];
    const uint8_t length = codes.lit_table_sizes[second];
    for (size_t first = 0; first < 256; ++first) {
      pairs_->bits[256 * second + first] = codes.lit_table[first] | bits * room_for[first];
    }
    for (size_t first = 0; first < 256; ++first) {
      pairs_->lengths[256 * second + first] = codes.lit_table_sizes[first] + length;
    }
  }

  codes.deflate_hdr[0] &= ~1;  // Not the last block.
  sink_.next = std::copy_n(codes.deflate_hdr, codes.deflate_hdr_count, sink_.next);
  sink_.Put(codes.deflate_hdr[codes.deflate_hdr_count] & ((1U << codes.deflate_hdr_extra_bits) - 1),
            codes.deflate_hdr_extra_bits);
}

void LiteralPacker::Add(std::span<const uint8_t> bytes) {
  const PairCodes& pairs = *pairs_;
  BitSink sink = sink_;  // So that it stays in registers.
  const uint8_t *next = bytes.data(), *const end = next + bytes.size();
  const auto pair_at = [&](int offset) -> size_t {
    uint16_t pair = 0;
    std::memcpy(&pair, next + offset, sizeof pair);
    return le16toh(pair);
  };
  for (; end - next >= 4; next += 4) {
    const size_t front = pair_at(0), back = pair_at(2);
    const uint64_t length = pairs.lengths[front] + pairs.lengths[back];
    if (length <= 56) [[likely]] {
      sink.Put(pairs.bits[front] | uint64_t{pairs.bits[back]} << pairs.lengths[front], length);
    } else {
      for (const size_t pair : {front, back}) sink.Put(pairs.bits[pair], pairs.lengths[pair]);
    }
  }
  for (; next < end; ++next) sink.Put(bits_[*next], lengths_[*next]);
  sink_ = sink;
}

uint8_t* LiteralPacker::Finish() {
  sink_.Put(bits_.back(), lengths_.back());
  // An empty stored block: its three bits, zeros up to the next byte, its length and the complement of that.
  sink_.Put(0, 3);
  sink_.Put(0, (8 - sink_.count) % 8);
  sink_.Put(0xFFFF0000, 32);
  return sink_.next;
}

}  // namespace fovea
