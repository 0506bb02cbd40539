#include "src/localize/kernels.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/localize/kernels.cc"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fovea::localize::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Four bytes that start at a pixel hold its right neighbour too. Those of the lower row end with the pair, so that
// nothing is read past the image.
template <class D, class Index, class V>
HWY_INLINE void LoadCorners(D d, const uint8_t* pixels, int stride, Index index, V& a, V& b, V& c, V& e) {
  const hn::RebindToSigned<D> di;
  const auto* words = reinterpret_cast<const int32_t*>(pixels);
  const auto upper = hn::GatherOffset(di, words, index);
  const auto lower = hn::GatherOffset(di, words, hn::Add(index, hn::Set(di, stride - 2)));
  const auto byte = hn::Set(di, 0xFF);
  a = hn::ConvertTo(d, hn::And(upper, byte));
  b = hn::ConvertTo(d, hn::And(hn::ShiftRight<8>(upper), byte));
  c = hn::ConvertTo(d, hn::And(hn::ShiftRight<16>(lower), byte));
  e = hn::ConvertTo(d, hn::And(hn::ShiftRight<24>(lower), byte));
}

template <class D, class Index, class V>
HWY_INLINE void LoadCorners(D d, const float* pixels, int stride, Index index, V& a, V& b, V& c, V& e) {
  a = hn::GatherIndex(d, pixels, index);
  b = hn::GatherIndex(d, pixels + 1, index);
  c = hn::GatherIndex(d, pixels + stride, index);
  e = hn::GatherIndex(d, pixels + stride + 1, index);
}

template <class D, typename Pixel>
HWY_INLINE size_t SampleFrom(D d, size_t i, const cv::Mat_<Pixel>& image, const cv::Matx23f place, PointList points,
                             float* values) {
  const hn::RebindToSigned<D> di;
  const int stride = static_cast<int>(image.step[0] / sizeof(Pixel));
  const cv::Size size(image.cols, image.rows);
  const Pixel* pixels = image[0];
  for (; i + hn::Lanes(d) <= points.x.size(); i += hn::Lanes(d)) {
    const auto u = hn::LoadU(d, &points.x[i]), v = hn::LoadU(d, &points.y[i]);
    const auto split = [&](int axis, int side, auto& fraction) HWY_ATTR {
      auto at = hn::MulAdd(hn::Set(d, place(axis, 0)), u,
                           hn::MulAdd(hn::Set(d, place(axis, 1)), v, hn::Set(d, place(axis, 2))));
      at = hn::Min(hn::IfThenElseZero(hn::Gt(at, hn::Zero(d)), at), hn::Set(d, side - 1.F));  // NaN becomes 0.
      const auto whole = hn::Min(hn::ConvertTo(di, at), hn::Set(di, side - 2));
      fraction = hn::Sub(at, hn::ConvertTo(d, whole));
      return whole;
    };
    auto across = u, down = u, a = u, b = u, c = u, e = u;
    const auto x = split(0, size.width, across), y = split(1, size.height, down);
    LoadCorners(d, pixels, stride, hn::Add(hn::Mul(y, hn::Set(di, stride)), x), a, b, c, e);
    const auto upper = hn::MulAdd(hn::Sub(b, a), across, a), lower = hn::MulAdd(hn::Sub(e, c), across, c);
    hn::StoreU(hn::MulAdd(hn::Sub(lower, upper), down, upper), d, values + i);
  }
  return i;
}

template <typename Pixel>
HWY_INLINE void SampleAll(const cv::Mat_<Pixel>& image, const cv::Matx23f& place, PointList points, float* values) {
  const size_t done = SampleFrom(hn::ScalableTag<float>(), 0, image, place, points, values);
  SampleFrom(hn::CappedTag<float, 1>(), done, image, place, points, values);
}

HWY_FLATTEN void SampleBytes(const cv::Mat1b& image, const cv::Matx23f& place, PointList points, float* values) {
  SampleAll(image, place, points, values);
}

HWY_FLATTEN void SampleFloats(const cv::Mat1f& image, const cv::Matx23f& place, PointList points, float* values) {
  SampleAll(image, place, points, values);
}

// Rows and queries go four at a time, so that four sums hide each other's latency. The last one repeats to fill a
// group.
template <class Visit, class... Sums>
HWY_INLINE void ForFour(int first, int count, const Visit& visit, Sums&... sums) {
  (visit(std::min(first++, count - 1), sums), ...);
}

HWY_FLATTEN void DotRows(const float* rows, int row_count, std::span<const float> vector, float* products) {
  const hn::ScalableTag<float> d;
  const size_t length = vector.size(), whole = length - length % hn::Lanes(d);
  for (int first = 0; first < row_count; first += 4) {
    auto s0 = hn::Zero(d), s1 = s0, s2 = s0, s3 = s0;
    for (size_t x = 0; x < whole; x += hn::Lanes(d)) {
      const auto add = [&](int row, auto& sum) HWY_ATTR {
        sum = hn::MulAdd(hn::LoadU(d, rows + row * length + x), hn::LoadU(d, &vector[x]), sum);
      };
      ForFour(first, row_count, add, s0, s1, s2, s3);
    }
    const auto store = [&](int row, auto& sum) HWY_ATTR {
      products[row] = hn::GetLane(hn::SumOfLanes(d, sum));
      for (size_t x = whole; x < length; ++x) products[row] += rows[row * length + x] * vector[x];
    };
    ForFour(first, row_count, store, s0, s1, s2, s3);
  }
}

// Adds the products of neighbouring pairs of 16-bit numbers to the 32-bit lanes that they share.
template <class D, class V>
HWY_INLINE V AddPairProducts([[maybe_unused]] D d, V pairs, V others, V sum) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3  // One instruction, whose lanes are in order only here.
  const hn::Repartition<int16_t, D> halves;
  V unused = hn::Zero(d);
  return hn::ReorderWidenMulAccumulate(d, hn::BitCast(halves, pairs), hn::BitCast(halves, others), sum, unused);
#else
  const auto low = [](V both) HWY_ATTR { return hn::ShiftRight<16>(hn::ShiftLeft<16>(both)); };
  const V high_products = hn::Mul(hn::ShiftRight<16>(pairs), hn::ShiftRight<16>(others));
  return hn::Add(hn::Add(hn::Mul(low(pairs), low(others)), high_products), sum);
#endif
}

HWY_FLATTEN void FindNearest(std::span<const Descriptor> queries, std::span<const DescriptorBlock> blocks,
                             Nearest* nearest) {
  const hn::CappedTag<int32_t, DescriptorBlock::kSize> d;
  const int count = static_cast<int>(queries.size()), lanes = static_cast<int>(hn::Lanes(d));
  std::fill_n(nearest, count, Nearest());
  for (int first = 0; first < count; first += 4) {
    for (int start = 0; start < std::ssize(blocks) * DescriptorBlock::kSize; start += lanes) {
      const DescriptorBlock& block = blocks[start / DescriptorBlock::kSize];
      auto s0 = hn::Zero(d), s1 = s0, s2 = s0, s3 = s0;
#pragma GCC unroll 16
      for (size_t pair = 0; pair < kDescriptorLength / 2; ++pair) {
        const auto pairs = hn::Load(d, reinterpret_cast<const int32_t*>(block.pairs[pair]) + start % block.kSize);
        const auto add = [&](int query, auto& sum) HWY_ATTR {
          int32_t both;
          std::memcpy(&both, &queries[query][2 * pair], sizeof both);
          sum = AddPairProducts(d, pairs, hn::Set(d, both), sum);
        };
        ForFour(first, count, add, s0, s1, s2, s3);
      }
      const auto keep = [&](int query, auto& sum) HWY_ATTR {
        if (HWY_LIKELY(hn::AllFalse(d, hn::Gt(sum, hn::Set(d, nearest[query].product))))) return;
        const auto best = hn::MaxOfLanes(d, sum);
        nearest[query] = {start + static_cast<int>(hn::FindFirstTrue(d, hn::Eq(sum, best))), hn::GetLane(best)};
      };
      ForFour(first, count, keep, s0, s1, s2, s3);
    }
  }
}

}  // namespace fovea::localize::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::localize {

HWY_EXPORT(SampleBytes);
HWY_EXPORT(SampleFloats);
HWY_EXPORT(DotRows);
HWY_EXPORT(FindNearest);

void SampleAt(const cv::Mat1b& image, const cv::Matx23f& place, PointList points, float* values) {
  HWY_DYNAMIC_DISPATCH(SampleBytes)(image, place, points, values);
}

void SampleAt(const cv::Mat1f& image, const cv::Matx23f& place, PointList points, float* values) {
  HWY_DYNAMIC_DISPATCH(SampleFloats)(image, place, points, values);
}

void DotRows(const float* rows, int row_count, std::span<const float> vector, float* products) {
  HWY_DYNAMIC_DISPATCH(DotRows)(rows, row_count, vector, products);
}

void FindNearest(std::span<const Descriptor> queries, std::span<const DescriptorBlock> blocks, Nearest* nearest) {
  HWY_DYNAMIC_DISPATCH(FindNearest)(queries, blocks, nearest);
}

}  // namespace fovea::localize
#endif
