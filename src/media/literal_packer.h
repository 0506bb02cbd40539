#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

namespace fovea {

// Writes one block of a deflate stream with Huffman codes alone. A photograph repeats little, so searching it for
// repeats takes several times as long and saves a seventh or so.
class LiteralPacker {
 public:
  using Counts = std::array<uint64_t, 256>;

  // The most bytes that packing so many can touch.
  static size_t Room(size_t bytes) { return 2 * bytes + 512; }

  // The codes suit bytes that are about as frequent as `counts` says.
  LiteralPacker(const Counts& counts, uint8_t* destination);

  void Add(std::span<const uint8_t> bytes);

  // Ends on a whole byte, so that another block can be joined to it. Returns that end.
  uint8_t* Finish();

 private:
  struct BitSink {
    uint8_t* next = nullptr;
    uint64_t waiting = 0;
    uint64_t count = 0;  // Below 8.

    void Put(uint64_t bits, uint64_t length);  // At most 56.
  };

  // Two bytes are looked up at once.
  struct PairCodes {
    std::array<uint32_t, 1 << 16> bits;
    std::array<uint8_t, 1 << 16> lengths;
  };

  std::array<uint16_t, 257> bits_{};  // The last one ends the block.
  std::array<uint8_t, 257> lengths_{};
  std::unique_ptr<PairCodes> pairs_ = std::make_unique_for_overwrite<PairCodes>();
  BitSink sink_;
};

}  // namespace fovea
