#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace fovea {

inline constexpr int kBlockWidth = 16;  // One vector.
inline constexpr int kBlockHeight = 8;

// The sum of the absolute differences of two blocks.
inline int BlockDistance(const uint8_t* a, size_t a_stride, const uint8_t* b, size_t b_stride) {
  // One loop over copies adds up the vector's lanes once, and not after every row.
  std::array<uint8_t, size_t{kBlockWidth} * kBlockHeight> first, second;
#pragma GCC unroll 8
  for (size_t y = 0; y < kBlockHeight; ++y) {
    std::memcpy(&first[y * kBlockWidth], a + y * a_stride, kBlockWidth);
    std::memcpy(&second[y * kBlockWidth], b + y * b_stride, kBlockWidth);
  }
  int sum = 0;
  for (size_t i = 0; i < first.size(); ++i) sum += std::abs(first[i] - second[i]);
  return sum;
}

}  // namespace fovea
