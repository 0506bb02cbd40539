#include "src/nn/portable/kernels.h"

#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/nn/portable/kernels.cc"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fovea::nn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename Tag, typename Value>
HWY_INLINE hn::Vec<Tag> LoadAsFloats(Tag d, const Value* from) {
  const auto values = hn::LoadU(hn::Rebind<Value, Tag>(), from);
  if constexpr (std::is_same_v<Value, float>) {
    return values;
  } else if constexpr (std::is_same_v<Value, int32_t>) {
    return hn::ConvertTo(d, values);
  } else {
    return hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<Tag>(), values));
  }
}

// Does the channels from `channel` on that fill a vector, and returns the first that is left.
template <typename Result, typename Tag, typename Sum>
HWY_INLINE size_t StoreChannels(Tag d, size_t channel, const Sum* sums, size_t cells, const Scaling& scaling,
                                Result* result) {
  const size_t channels = scaling.scales.size();
  const bool adds = scaling.shortcut != 0, relu = scaling.relu;
  const auto shortcut = hn::Set(d, scaling.shortcut);
  for (; channel + hn::Lanes(d) <= channels; channel += hn::Lanes(d)) {
    const auto scale = hn::LoadU(d, &scaling.scales[channel]), bias = hn::LoadU(d, &scaling.biases[channel]);
    for (size_t i = channel; i < cells * channels; i += channels) {
      auto value = hn::MulAdd(LoadAsFloats(d, sums + i), scale, bias);
      if (adds) value = hn::MulAdd(LoadAsFloats(d, result + i), shortcut, value);
      if constexpr (std::is_same_v<Result, float>) {
        hn::StoreU(relu ? hn::Max(value, hn::Zero(d)) : value, d, result + i);
      } else {  // Storing unsigned bytes is the ReLU.
        const hn::Rebind<Result, Tag> bytes;
        hn::StoreU(hn::DemoteTo(bytes, hn::NearestInt(value)), bytes, result + i);
      }
    }
  }
  return channel;
}

template <typename Sum, typename Result>
void StoreAs(const cv::Mat& sums, const Scaling& scaling, void* result) {
  const size_t rest =
      StoreChannels(hn::ScalableTag<float>(), 0, sums.ptr<Sum>(), sums.rows, scaling, static_cast<Result*>(result));
  StoreChannels(hn::CappedTag<float, 1>(), rest, sums.ptr<Sum>(), sums.rows, scaling, static_cast<Result*>(result));
}

void StoreCells(const cv::Mat& sums, const Scaling& scaling, int depth, void* result) {
  if (sums.depth() == CV_32F) return StoreAs<float, float>(sums, scaling, result);
  if (depth == CV_32F) return StoreAs<int32_t, float>(sums, scaling, result);
  if (depth == CV_8U) return StoreAs<int32_t, uint8_t>(sums, scaling, result);
  StoreAs<int32_t, int8_t>(sums, scaling, result);
}

template <typename Sum, typename Value>
void SumTapsPlainly(const Value* source, int stride, std::span<const int> offsets, const cv::Mat& weights,
                    cv::Mat& sums) {
  sums = 0;
  for (int x = 0; x < sums.rows; ++x, source += ptrdiff_t{stride} * sums.cols) {
    for (int tap = 0; tap < weights.rows; ++tap) {
      for (int channel = 0; channel < sums.cols; ++channel) {
        sums.at<Sum>(x, channel) += source[offsets[tap] + channel] * weights.at<Value>(tap, channel);
      }
    }
  }
}

void SumIntegerTaps(const int16_t* source, int stride, std::span<const int> offsets, const cv::Mat& weights,
                    cv::Mat& sums) {
#if HWY_TARGET == HWY_SCALAR
  SumTapsPlainly<int32_t>(source, stride, offsets, weights, sums);
#else
  static_assert(2 * kMaxWeight * UINT8_MAX <= INT16_MAX, "Two products are added in 16 bits.");
  const hn::CappedTag<int16_t, kMaxVectorBytes / sizeof(int32_t)> d;
  const hn::Half<decltype(d)> half;
  const hn::RepartitionToWide<decltype(d)> wide;
  const size_t channels = sums.cols, next_tap = weights.cols;
  for (int x = 0; x < sums.rows; ++x, source += stride * channels) {
    int32_t* to = sums.ptr<int32_t>(x);
    for (size_t channel = 0; channel < channels; channel += hn::Lanes(d)) {
      auto lower = hn::Zero(wide), upper = hn::Zero(wide);
      const int16_t *from = source + channel, *weight = weights.ptr<int16_t>() + channel;
      for (size_t tap = 0; tap < offsets.size(); tap += 2, weight += 2 * next_tap) {
        const auto pair = hn::Add(hn::Mul(hn::LoadU(d, from + offsets[tap]), hn::LoadU(d, weight)),
                                  hn::Mul(hn::LoadU(d, from + offsets[tap + 1]), hn::LoadU(d, weight + next_tap)));
        lower = hn::Add(lower, hn::PromoteTo(wide, hn::LowerHalf(half, pair)));
        upper = hn::Add(upper, hn::PromoteTo(wide, hn::UpperHalf(half, pair)));
      }
      hn::StoreU(lower, wide, to + channel);
      hn::StoreU(upper, wide, to + channel + hn::Lanes(wide));
    }
  }
#endif
}

void SumAnyTaps(const void* source, int stride, std::span<const int> offsets, const cv::Mat& weights, cv::Mat& sums) {
  if (weights.depth() == CV_16S) {
    SumIntegerTaps(static_cast<const int16_t*>(source), stride, offsets, weights, sums);
  } else {
    SumTapsPlainly<float>(static_cast<const float*>(source), stride, offsets, weights, sums);
  }
}

bool HasVectors() { return HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128; }

}  // namespace fovea::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::nn {

HWY_EXPORT(StoreCells);
HWY_EXPORT(SumAnyTaps);
HWY_EXPORT(HasVectors);

void StoreScaled(const cv::Mat& sums, const Scaling& scaling, const Tensor& result, int first_cell) {
  HWY_DYNAMIC_DISPATCH(StoreCells)(sums, scaling, result.depth, result.data + first_cell * result.CellBytes());
}

void SumTaps(const void* source, int stride, std::span<const int> offsets, const cv::Mat& weights, cv::Mat& sums) {
  HWY_DYNAMIC_DISPATCH(SumAnyTaps)(source, stride, offsets, weights, sums);
}

bool KernelsAreVectorised() { return HWY_DYNAMIC_DISPATCH(HasVectors)(); }

}  // namespace fovea::nn
#endif
