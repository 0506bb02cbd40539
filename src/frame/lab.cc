#include <algorithm>
#include <cstddef>

#include "src/frame/pixel_ops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/frame/lab.cc"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fovea::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Linear light is a whole number up to this.
constexpr float kWhite = 2040;

template <class D, class Bytes>
HWY_INLINE hn::Vec<D> LinearLight(D d, Bytes codes) {
  // A fit of sRGB's power curve, highest power first. It rounds to the exact level for every code.
  constexpr float kCurve[] = {-208.12766F, 967.49778F, -1956.4124F, 2322.4654F, -1951.3073F,
                              1808.2673F,  983.43908F, 72.436495F,  1.7343467F};
  const auto value = hn::Mul(hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<D>(), codes)), hn::Set(d, 1.F / 255));
  auto light = hn::Set(d, kCurve[0]);
  HWY_UNROLL(8)
  for (int i = 1; i < 9; ++i) light = hn::MulAdd(light, value, hn::Set(d, kCurve[i]));
  return hn::Round(
      hn::IfThenElse(hn::Le(value, hn::Set(d, 0.04045F)), hn::Mul(value, hn::Set(d, kWhite / 12.92F)), light));
}

// Lab's cube root, with its straight foot, of one of X, Y and Z. The shares are in 4096ths of white.
template <class D, class V>
HWY_INLINE V Compress(D d, V blue, V green, V red, float of_blue, float of_green, float of_red) {
  const auto share = [&](float part) HWY_ATTR { return hn::Set(d, part / 4096); };
  const V light =
      hn::Round(hn::MulAdd(blue, share(of_blue), hn::MulAdd(green, share(of_green), hn::Mul(red, share(of_red)))));
  const V t = hn::Mul(light, hn::Set(d, 1 / kWhite));

  // A float's bits are nearly its logarithm, which gives Newton's method for t^(-1/3) a start within 4%.
  const V bits = hn::ConvertTo(d, hn::BitCast(hn::RebindToSigned<D>(), hn::Max(t, hn::Set(d, 0.008F))));
  V root = hn::BitCast(
      d, hn::ConvertTo(hn::RebindToSigned<D>(), hn::NegMulAdd(bits, hn::Set(d, 1.F / 3), hn::Set(d, 1.4199160e9F))));
  const V third = hn::Mul(t, hn::Set(d, 1.F / 3));
  for (int step = 0; step < 2; ++step) {
    root = hn::Mul(root, hn::NegMulAdd(hn::Mul(third, root), hn::Mul(root, root), hn::Set(d, 4.F / 3)));
  }
  return hn::IfThenElse(hn::Lt(t, hn::Set(d, 216.F / 24389)),
                        hn::MulAdd(t, hn::Set(d, 841.F / 108), hn::Set(d, 16.F / 116)),
                        hn::Mul(t, hn::Mul(root, root)));
}

// Three short passes over a batch overlap in the processor far better than one long chain for each vector.
constexpr int kBatch = 256;

// `pixels` is a whole number of vectors.
template <class D>
void ConvertBatch(D d, const uint8_t* bgr, ptrdiff_t pixels, uint8_t* lab) {
  const hn::Rebind<uint8_t, D> bytes;
  const auto lanes = static_cast<ptrdiff_t>(hn::Lanes(d));
  HWY_ALIGN float planes[3][kBatch];
  for (ptrdiff_t i = 0; i < pixels; i += lanes) {
    hn::Vec<decltype(bytes)> blue, green, red;
    hn::LoadInterleaved3(bytes, bgr + 3 * i, blue, green, red);
    hn::Store(LinearLight(d, blue), d, planes[0] + i);
    hn::Store(LinearLight(d, green), d, planes[1] + i);
    hn::Store(LinearLight(d, red), d, planes[2] + i);
  }
  for (ptrdiff_t i = 0; i < pixels; i += lanes) {
    const auto blue = hn::Load(d, planes[0] + i);
    const auto green = hn::Load(d, planes[1] + i);
    const auto red = hn::Load(d, planes[2] + i);
    hn::Store(Compress(d, blue, green, red, 778, 1541, 1777), d, planes[0] + i);
    hn::Store(Compress(d, blue, green, red, 296, 2929, 871), d, planes[1] + i);
    hn::Store(Compress(d, blue, green, red, 3575, 448, 73), d, planes[2] + i);
  }
  const auto encode = [&](auto value, float gain, float offset) HWY_ATTR {
    return hn::DemoteTo(bytes, hn::NearestInt(hn::MulAdd(value, hn::Set(d, gain), hn::Set(d, offset))));
  };
  for (ptrdiff_t i = 0; i < pixels; i += lanes) {
    const auto x = hn::Load(d, planes[0] + i);
    const auto y = hn::Load(d, planes[1] + i);
    const auto z = hn::Load(d, planes[2] + i);
    hn::StoreInterleaved3(encode(y, 296, -16 * 2.55F), encode(hn::Sub(x, y), 500, 128), encode(hn::Sub(y, z), 200, 128),
                          bytes, lab + 3 * i);
  }
}

void BgrToLab(const uint8_t* bgr, int pixels, uint8_t* lab) {
  const hn::CappedTag<float, 16> d;
  const ptrdiff_t whole = pixels - pixels % static_cast<int>(hn::Lanes(d));
  for (ptrdiff_t i = 0; i < whole; i += kBatch) {
    ConvertBatch(d, bgr + 3 * i, std::min<ptrdiff_t>(kBatch, whole - i), lab + 3 * i);
  }
  ConvertBatch(hn::CappedTag<float, 1>(), bgr + 3 * whole, pixels - whole, lab + 3 * whole);
}

}  // namespace fovea::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea {

HWY_EXPORT(BgrToLab);

void BgrToLab(const uint8_t* bgr, int pixels, uint8_t* lab) { HWY_DYNAMIC_DISPATCH(BgrToLab)(bgr, pixels, lab); }

}  // namespace fovea
#endif
