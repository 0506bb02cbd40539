#include "src/ball/detect/kernels.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/ball/detect/kernels.cc"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fovea::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Bytes = hn::CappedTag<uint8_t, kBallRowPadding>;

HWY_INLINE void SplitVector(const uint8_t* bgr, const ColourRows& out, int x) {
  const Bytes d;
  hn::Vec<Bytes> blue, green, red;
  hn::LoadInterleaved3(d, bgr, blue, green, red);
  hn::StoreU(hn::ShiftRight<1>(hn::AverageRound(hn::AverageRound(blue, red), green)), d, out[0] + x);
  hn::StoreU(hn::AverageRound(blue, hn::Not(hn::AverageRound(green, red))), d, out[1] + x);
  hn::StoreU(hn::AverageRound(red, hn::Not(green)), d, out[2] + x);
}

void SplitOpponentsKernel(const uint8_t* bgr, int count, ColourRows out) {
  const int lanes = static_cast<int>(hn::Lanes(Bytes()));
  int x = 0;
  for (; x + lanes <= count; x += lanes) SplitVector(bgr + 3 * x, out, x);
  if (count % lanes <= 0) return;
  uint8_t tail[3 * kBallRowPadding] = {};
  std::copy_n(bgr + 3 * x, size_t{3} * (count % lanes), tail);
  SplitVector(tail, out, x);
}

void CompareKernel(ColourRows picture, ColourRows background, ptrdiff_t stride, int count, uint8_t* change) {
  const Bytes d;
  const auto deepest_shadow = hn::Set(d, 10);
  for (int x = 0; x < count; x += static_cast<int>(hn::Lanes(d))) {
    auto sum = hn::Zero(d);
    HWY_UNROLL(3)
    for (int plane = 0; plane < 3; ++plane) {
      const uint8_t* at = background[plane] + x;
      const auto own = hn::LoadU(d, at), left = hn::LoadU(d, at - 1), right = hn::LoadU(d, at + 1);
      const auto above = hn::LoadU(d, at - stride), below = hn::LoadU(d, at + stride);
      const auto low = hn::Min(hn::Min(hn::Min(left, right), hn::Min(above, below)), own);
      const auto high = hn::Max(hn::Max(hn::Max(left, right), hn::Max(above, below)), own);
      const auto value = hn::LoadU(d, picture[plane] + x);
      auto less = hn::SaturatedSub(low, value);
      if (plane == 0) less = hn::Max(hn::ShiftRight<1>(less), hn::SaturatedSub(less, deepest_shadow));
      sum = hn::SaturatedAdd(sum, hn::Or(less, hn::SaturatedSub(value, high)));
    }
    hn::StoreU(sum, d, change + x);
  }
}

void BlendKernel(ColourRows picture, const uint8_t* change, int count, uint8_t threshold, uint8_t ticks, uint8_t oldest,
                 ColourRows background, uint8_t* age) {
  const Bytes d;
  for (int x = 0; x < count; x += static_cast<int>(hn::Lanes(d))) {
    const auto changed = hn::Gt(hn::LoadU(d, change + x), hn::Set(d, threshold));
    const auto aged = hn::IfThenElseZero(changed, hn::SaturatedAdd(hn::LoadU(d, age + x), hn::Set(d, ticks)));
    const auto settled = hn::Gt(aged, hn::Set(d, oldest));
    hn::StoreU(aged, d, age + x);
    HWY_UNROLL(3)
    for (int plane = 0; plane < 3; ++plane) {
      const auto value = hn::LoadU(d, picture[plane] + x), known = hn::LoadU(d, background[plane] + x);
      hn::StoreU(hn::IfThenElse(changed, hn::IfThenElse(settled, value, known), hn::AverageRound(value, known)), d,
                 background[plane] + x);
    }
  }
}

void ShiftTileKernel(const uint8_t* from, ptrdiff_t stride, int width, int height, int right, int down, uint8_t* to) {
  const hn::CappedTag<uint16_t, 32> d;
  const hn::Rebind<uint8_t, decltype(d)> bytes;
  const auto weight = [&](int sixteenths) HWY_ATTR { return hn::Set(d, static_cast<uint16_t>(sixteenths)); };
  const auto along = [&](const uint8_t* at) HWY_ATTR {
    return hn::Add(hn::Mul(hn::PromoteTo(d, hn::LoadU(bytes, at)), weight(16 - right)),
                   hn::Mul(hn::PromoteTo(d, hn::LoadU(bytes, at + 1)), weight(right)));
  };
  for (int x = 0; x < width; x += static_cast<int>(hn::Lanes(d))) {
    auto upper = along(from + x);
    for (int y = 0; y < height; ++y) {
      const auto lower = along(from + (y + 1) * stride + x);
      const auto sum = hn::Add(hn::Add(hn::Mul(upper, weight(16 - down)), hn::Mul(lower, weight(down))), weight(128));
      const auto level = hn::BitCast(hn::RebindToSigned<decltype(d)>(), hn::ShiftRight<8>(sum));
      hn::StoreU(hn::DemoteTo(bytes, level), bytes, to + y * stride + x);
      upper = lower;
    }
  }
}

}  // namespace fovea::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea {

HWY_EXPORT(SplitOpponentsKernel);
HWY_EXPORT(CompareKernel);
HWY_EXPORT(BlendKernel);
HWY_EXPORT(ShiftTileKernel);

void SplitOpponents(const uint8_t* bgr, int count, ColourRows out) {
  HWY_DYNAMIC_DISPATCH(SplitOpponentsKernel)(bgr, count, out);
}

void CompareWithBackground(ColourRows picture, ColourRows background, ptrdiff_t stride, int count, uint8_t* change) {
  HWY_DYNAMIC_DISPATCH(CompareKernel)(picture, background, stride, count, change);
}

void BlendIntoBackground(ColourRows picture, const uint8_t* change, int count, uint8_t threshold, uint8_t ticks,
                         uint8_t oldest, ColourRows background, uint8_t* age) {
  HWY_DYNAMIC_DISPATCH(BlendKernel)(picture, change, count, threshold, ticks, oldest, background, age);
}

void ShiftTile(const uint8_t* from, ptrdiff_t stride, int width, int height, int right, int down, uint8_t* to) {
  HWY_DYNAMIC_DISPATCH(ShiftTileKernel)(from, stride, width, height, right, down, to);
}

}  // namespace fovea
#endif
