#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string_view>

extern "C" {  // After <cstdio>, which it needs.
#include <jpeglib.h>
}

namespace fovea {

// Reads the coefficients of a JPEG that has one scan of Huffman codes, as nearly all photographs do. libjpeg's own
// reader passes over codes that do not exist and blocks that overflow, and those are often the only trace of damage.
class JpegScan {
 public:
  // After jpeg_start_decompress(), which has checked the tables.
  explicit JpegScan(const jpeg_decompress_struct& jpeg);

  // Fills in the blocks of the next coded unit, which must be zero. False if the data is damaged.
  bool ReadUnit(JBLOCKROW* blocks);

  // After the last unit: whether more of them follow, so that those before must lie in the wrong places.
  // Padding and stray bytes are no units.
  bool HasUnitsLeftOver();

  // From the marker that ends the data read so far.
  std::string_view rest() const { return rest_; }

 private:
  // A code, and the bits of the number that follow it.
  struct Symbol {
    uint8_t length = 0;  // Of both. Zero if there is no such code.
    uint8_t code_length = 0;
    uint8_t number_length = 0;
    uint8_t step = 0;  // To the coefficient, from the one before. Zero ends the block.
  };

  struct Codes {
    static constexpr int kQuickBits = 11;
    std::array<Symbol, 1 << kQuickBits> quick{};
    const JHUFF_TBL* table = nullptr;

    void Learn(const JHUFF_TBL& source);
    Symbol Search(uint64_t bits) const;
    Symbol SymbolOf(int index, int code_length) const;
  };

  struct Component {
    Codes dc, ac;
    int largest_dc = 0;
    int last_dc = 0;
  };

  void StartInterval();
  bool ReadBlocks(JBLOCKROW* blocks);
  bool ReadBlock(Component& component, JCOEF* block);

  const jpeg_decompress_struct& jpeg_;
  std::array<Component, 3> components_;
  std::string_view rest_;
  std::unique_ptr<uint8_t[]> data_;  // From one restart to the next, without its stuffing.
  size_t size_ = 0;                  // In bits.
  size_t position_ = 0;
  unsigned units_ = 0;  // Since the restart.
  unsigned restarts_ = 0;
};

}  // namespace fovea
