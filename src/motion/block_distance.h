#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>

namespace fovea {

inline constexpr int kBlockWidth = 16;  // One vector.
inline constexpr int kBlockHeight = 8;

// The sum of the absolute differences of two blocks.
inline int BlockDistance(const uint8_t* a, size_t a_stride, const uint8_t* b, size_t b_stride) {
  int sum = 0;
  for (int y = 0; y < kBlockHeight; ++y, a += a_stride, b += b_stride) {
    for (int x = 0; x < kBlockWidth; ++x) sum += std::abs(a[x] - b[x]);
  }
  return sum;
}

}  // namespace fovea
