#include "src/frame/lab.h"

#include <cstddef>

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
  V root = hn::BitCast(d, hn::NearestInt(hn::NegMulAdd(bits, hn::Set(d, 1.F / 3), hn::Set(d, 1.4199160e9F))));
  const V third = hn::Mul(t, hn::Set(d, 1.F / 3));
  for (int step = 0; step < 2; ++step) {
    root = hn::Mul(root, hn::NegMulAdd(hn::Mul(third, root), hn::Mul(root, root), hn::Set(d, 4.F / 3)));
  }
  return hn::IfThenElse(hn::Lt(t, hn::Set(d, 216.F / 24389)),
                        hn::MulAdd(t, hn::Set(d, 841.F / 108), hn::Set(d, 16.F / 116)),
                        hn::Mul(t, hn::Mul(root, root)));
}

template <class D>
HWY_INLINE void ConvertVector(D d, const uint8_t* bgr, uint8_t* lab) {
  const hn::Rebind<uint8_t, D> bytes;
  hn::Vec<decltype(bytes)> blue_codes, green_codes, red_codes;
  hn::LoadInterleaved3(bytes, bgr, blue_codes, green_codes, red_codes);
  const auto blue = LinearLight(d, blue_codes);
  const auto green = LinearLight(d, green_codes);
  const auto red = LinearLight(d, red_codes);
  const auto x = Compress(d, blue, green, red, 778, 1541, 1777);
  const auto y = Compress(d, blue, green, red, 296, 2929, 871);
  const auto z = Compress(d, blue, green, red, 3575, 448, 73);
  const auto encode = [&](auto value, float gain, float offset) HWY_ATTR {
    return hn::DemoteTo(bytes, hn::NearestInt(hn::MulAdd(value, hn::Set(d, gain), hn::Set(d, offset))));
  };
  hn::StoreInterleaved3(encode(y, 296, -16 * 2.55F), encode(hn::Sub(x, y), 500, 128), encode(hn::Sub(y, z), 200, 128),
                        bytes, lab);
}

void BgrToLab(const uint8_t* bgr, int pixels, uint8_t* lab) {
  const hn::ScalableTag<float> d;
  const auto lanes = static_cast<ptrdiff_t>(hn::Lanes(d));
  ptrdiff_t i = 0;
  for (; i + lanes <= pixels; i += lanes) ConvertVector(d, bgr + 3 * i, lab + 3 * i);
  for (; i < pixels; ++i) ConvertVector(hn::CappedTag<float, 1>(), bgr + 3 * i, lab + 3 * i);
}

}  // namespace fovea::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea {

HWY_EXPORT(BgrToLab);

void BgrToLab(const uint8_t* bgr, int pixels, uint8_t* lab) { HWY_DYNAMIC_DISPATCH(BgrToLab)(bgr, pixels, lab); }

}  // namespace fovea
#endif
