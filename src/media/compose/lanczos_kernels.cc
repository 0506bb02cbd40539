#include "src/media/compose/lanczos_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/media/compose/lanczos_kernels.cc"
#include <hwy/foreach_target.h>  // Before the other.
//
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fovea::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, kLanczosBand>;

void Across(const cv::Mat1f& band, std::span<const int> firsts, const cv::Mat1f& weights, cv::Mat1f& rows) {
  constexpr size_t kTile = 16;  // Results that are turned into rows together.
  const Tag tag;
  const int taps = weights.cols;
  HWY_ALIGN float tile[kTile][kLanczosBand] = {};
  for (size_t left = 0; left < firsts.size(); left += kTile) {
    for (size_t x = left; x < std::min(left + kTile, firsts.size()); ++x) {
      const float *samples = band[firsts[x]], *weight = weights[static_cast<int>(x)];
      for (size_t lane = 0; lane < kLanczosBand; lane += hn::Lanes(tag)) {
        auto sum = hn::Zero(tag);
        for (int tap = 0; tap < taps; ++tap) {
          sum = hn::MulAdd(hn::Set(tag, weight[tap]), hn::LoadU(tag, samples + tap * kLanczosBand + lane), sum);
        }
        hn::Store(sum, tag, &tile[x - left][lane]);
      }
    }
    for (int row = 0; row < kLanczosBand; ++row) {
      float* const to = rows[row] + left;
#pragma GCC unroll 16
      for (size_t x = 0; x < kTile; ++x) to[x] = tile[x][row];
    }
  }
}

template <typename Sample>
HWY_INLINE void Down(std::span<const float* const> rows, const float* weights, int count, float highest, Sample* sum) {
  const Tag tag;
  const hn::Rebind<Sample, Tag> narrow;
  const int lanes = static_cast<int>(hn::Lanes(tag));
  for (int x = 0; x < count; x += 2 * lanes) {
    auto first = hn::Zero(tag), second = first;
    for (size_t tap = 0; tap < rows.size(); ++tap) {
      first = hn::MulAdd(hn::Set(tag, weights[tap]), hn::LoadU(tag, rows[tap] + x), first);
      second = hn::MulAdd(hn::Set(tag, weights[tap]), hn::LoadU(tag, rows[tap] + x + lanes), second);
    }
    const auto top = hn::Set(tag, highest);
    hn::StoreU(hn::DemoteTo(narrow, hn::NearestInt(hn::Min(first, top))), narrow, sum + x);
    hn::StoreU(hn::DemoteTo(narrow, hn::NearestInt(hn::Min(second, top))), narrow, sum + x + lanes);
  }
}

void DownToBytes(std::span<const float* const> rows, const float* weights, int count, float highest, uint8_t* sum) {
  Down(rows, weights, count, highest, sum);
}

void DownToWords(std::span<const float* const> rows, const float* weights, int count, float highest, uint16_t* sum) {
  Down(rows, weights, count, highest, sum);
}

}  // namespace
}  // namespace fovea::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea {

HWY_EXPORT(Across);
HWY_EXPORT(DownToBytes);
HWY_EXPORT(DownToWords);

void WeighAcross(const cv::Mat1f& band, std::span<const int> firsts, const cv::Mat1f& weights, cv::Mat1f rows) {
  HWY_DYNAMIC_DISPATCH(Across)(band, firsts, weights, rows);
}

void WeighDown(std::span<const float* const> rows, const float* weights, int count, float highest, uint8_t* sum) {
  HWY_DYNAMIC_DISPATCH(DownToBytes)(rows, weights, count, highest, sum);
}

void WeighDown(std::span<const float* const> rows, const float* weights, int count, float highest, uint16_t* sum) {
  HWY_DYNAMIC_DISPATCH(DownToWords)(rows, weights, count, highest, sum);
}

}  // namespace fovea
#endif
