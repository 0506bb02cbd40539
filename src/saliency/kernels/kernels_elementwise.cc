#include <algorithm>
#include <limits>

#include "src/saliency/kernels/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/saliency/kernels/kernels_elementwise.cc"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fovea::saliency::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Calls step(tag, index) for whole vectors, then for single lanes.
template <class Step>
HWY_INLINE void ForEachVector(int count, const Step& step) {
  const hn::ScalableTag<float> d;
  const int lanes = static_cast<int>(hn::Lanes(d));
  int i = 0;
  for (; i + lanes <= count; i += lanes) step(d, i);
  for (; i < count; ++i) step(hn::CappedTag<float, 1>(), i);
}

void SumSquaresOfColumns(Strided<const float> matrix, int rows, int columns, float* sums) {
  ForEachVector(columns, [=](auto d, int x) HWY_ATTR {
    auto sum = hn::Zero(d);
    for (int y = 0; y < rows; ++y) {
      const auto value = hn::LoadU(d, matrix[y] + x);
      sum = hn::MulAdd(value, value, sum);
    }
    hn::StoreU(sum, d, sums + x);
  });
}

template <int kChannel>
void Widen(const uint8_t* pixels, int count, float* values) {
  ForEachVector(count, [=](auto d, int i) HWY_ATTR {
    const hn::Rebind<uint8_t, decltype(d)> bytes;
    hn::Vec<decltype(bytes)> first, second, third;
    hn::LoadInterleaved3(bytes, pixels + ptrdiff_t{3} * i, first, second, third);
    auto chosen = kChannel == 0 ? first : kChannel == 1 ? second : third;
    if (kChannel == kBrightestChannel) chosen = hn::Max(chosen, hn::Max(first, second));
    hn::StoreU(hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<decltype(d)>(), chosen)), d, values + i);
  });
}

void WidenChannel(const uint8_t* pixels, int channel, int count, float* values) {
  constexpr decltype(&Widen<0>) kByChannel[] = {Widen<0>, Widen<1>, Widen<2>, Widen<kBrightestChannel>};
  kByChannel[channel](pixels, count, values);
}

ValueRange FindRange(const float* values, int count) {
  const hn::ScalableTag<float> d;
  const int lanes = static_cast<int>(hn::Lanes(d));
  auto low = hn::Set(d, std::numeric_limits<float>::infinity());
  auto high = hn::Neg(low);
  int i = 0;
  for (; i + 2 * lanes <= count; i += 2 * lanes) {
    const auto first = hn::LoadU(d, values + i);
    const auto second = hn::LoadU(d, values + i + lanes);
    low = hn::Min(low, hn::Min(first, second));
    high = hn::Max(high, hn::Max(first, second));
  }
  ValueRange range{hn::GetLane(hn::MinOfLanes(d, low)), hn::GetLane(hn::MaxOfLanes(d, high))};
  for (; i < count; ++i) range = {std::min(range.low, values[i]), std::max(range.high, values[i])};
  return range;
}

void SquareDifferences(const float* others, float gain, int count, float* values) {
  ForEachVector(count, [=](auto d, int i) HWY_ATTR {
    const auto difference = hn::Mul(hn::Set(d, gain), hn::Sub(hn::LoadU(d, values + i), hn::LoadU(d, others + i)));
    hn::StoreU(hn::Mul(difference, difference), d, values + i);
  });
}

}  // namespace fovea::saliency::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::saliency {

HWY_EXPORT(SumSquaresOfColumns);
HWY_EXPORT(WidenChannel);
HWY_EXPORT(FindRange);
HWY_EXPORT(SquareDifferences);

void SumSquaresOfColumns(Strided<const float> matrix, int rows, int columns, float* sums) {
  HWY_DYNAMIC_DISPATCH(SumSquaresOfColumns)(matrix, rows, columns, sums);
}

void WidenChannel(const uint8_t* pixels, int channel, int count, float* values) {
  HWY_DYNAMIC_DISPATCH(WidenChannel)(pixels, channel, count, values);
}

ValueRange FindRange(const float* values, int count) { return HWY_DYNAMIC_DISPATCH(FindRange)(values, count); }

void SquareDifferences(const float* others, float gain, int count, float* values) {
  HWY_DYNAMIC_DISPATCH(SquareDifferences)(others, gain, count, values);
}

}  // namespace fovea::saliency
#endif
