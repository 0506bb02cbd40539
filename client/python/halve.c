/* Halvings of a plane, as the server does them: each sample is the mean of four, rounded half up.
 * NumPy takes several times as long, which on large frames is more than the analysis does. ctypes loads this, so it
 * needs no headers of Python's and serves every version. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) && defined(__GLIBC__)
#define WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST_VECTORS
#endif
#define INLINE static inline __attribute__((always_inline))

enum { kRunPixels = 128, kCacheLine = 64 };

INLINE uint8_t Mean(const uint8_t* top, const uint8_t* bottom, ptrdiff_t at, int channels) {
  return (uint8_t)((top[at] + top[at + channels] + bottom[at] + bottom[at + channels] + 2) >> 2);
}

INLINE void HalveRow(const uint8_t* top, const uint8_t* bottom, uint8_t* restrict out, ptrdiff_t width, int channels) {
  for (ptrdiff_t x = 0; x < width; ++x) {
    for (int c = 0; c < channels; ++c) out[x * channels + c] = Mean(top, bottom, 2 * x * channels + c, channels);
  }
}

/* Compilers do not vectorise a stride of six. So this takes the mean at every byte, and then picks every other pixel.
 */
INLINE void HalveRowOfThree(const uint8_t* top, const uint8_t* bottom, uint8_t* restrict out, ptrdiff_t width) {
  ptrdiff_t x = 0;
  for (; x + 1 < width; x += kRunPixels) {
    const ptrdiff_t pixels = width - 1 - x < kRunPixels ? width - 1 - x : kRunPixels;
    uint8_t means[6 * kRunPixels];
    /* A frame is seldom in the cache, and the processor's own prefetching stops at the end of each page. */
    for (ptrdiff_t i = 0; i < 6 * pixels; i += kCacheLine) {
      __builtin_prefetch(top + 2 * (bottom - top) + 6 * x + i);
      __builtin_prefetch(top + 3 * (bottom - top) + 6 * x + i);
    }
    for (ptrdiff_t i = 0; i < 6 * pixels; ++i) means[i] = Mean(top, bottom, 6 * x + i, 3);
#pragma GCC unroll 8
    for (ptrdiff_t i = 0; i < pixels; ++i) memcpy(out + 3 * (x + i), means + 6 * i, 4); /* One move, and a byte over. */
  }
  x = width - 1; /* The last pixel has no byte after it to read or write. */
  HalveRow(top + 6 * x, bottom + 6 * x, out + 3 * x, 1, 3);
}

/* One row of the result, from the 2^count rows at `in`. The rows between stay in `scratch`, and so in the cache. */
WIDEST_VECTORS static void MakeRow(const uint8_t* in, ptrdiff_t stride, uint8_t* out, ptrdiff_t width, int channels,
                                   int count, uint8_t* scratch) {
  if (count > 1) {
    const ptrdiff_t bytes = 2 * width * channels;
    const uint8_t* lower_half = in + stride * ((ptrdiff_t)1 << (count - 1));
    MakeRow(in, stride, scratch, 2 * width, channels, count - 1, scratch + 2 * bytes);
    MakeRow(lower_half, stride, scratch + bytes, 2 * width, channels, count - 1, scratch + 2 * bytes);
    in = scratch;
    stride = bytes;
  }
  if (channels == 1) HalveRow(in, in + stride, out, width, 1);
  if (channels == 2) HalveRow(in, in + stride, out, width, 2);
  if (channels == 3) HalveRowOfThree(in, in + stride, out, width);
  if (channels == 4) HalveRow(in, in + stride, out, width, 4);
}

/* Halves `count` times, at least once. `width` and `height` are those of `out`, whose rows have no padding. There are 1
 * to 4 channels. `scratch` holds two rows of `in`. */
void fovea_halve(const uint8_t* in, ptrdiff_t stride, uint8_t* out, ptrdiff_t width, ptrdiff_t height, int channels,
                 int count, uint8_t* scratch) {
  for (ptrdiff_t y = 0; y < height; ++y) {
    MakeRow(in + (y << count) * stride, stride, out + y * width * channels, width, channels, count, scratch);
  }
}
