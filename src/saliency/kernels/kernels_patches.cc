#include <algorithm>
#include <array>
#include <limits>

#include "src/saliency/kernels/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/saliency/kernels/kernels_patches.cc"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fovea::saliency::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Transposes pairs of neighbours from four runs at a time, which is several times faster than gather instructions.
void GatherRuns(const float* values, std::span<const int> starts, int length, Strided<float> runs) {
  size_t i = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::Full128<float> d;
  const hn::Full64<float> pair;
  for (; i + 4 <= starts.size(); i += 4) {
    const std::array from = {values + starts[i], values + starts[i + 1], values + starts[i + 2],
                             values + starts[i + 3]};
    for (int next = 0; next < length; next += 2) {
      const int k = std::min(next, length - 2);
      const auto first = hn::Combine(d, hn::LoadU(pair, from[1] + k), hn::LoadU(pair, from[0] + k));
      const auto second = hn::Combine(d, hn::LoadU(pair, from[3] + k), hn::LoadU(pair, from[2] + k));
      hn::StoreU(hn::ConcatEven(d, second, first), d, runs[k] + i);
      hn::StoreU(hn::ConcatOdd(d, second, first), d, runs[k + 1] + i);
    }
  }
#endif
  for (; i < starts.size(); ++i) {
    for (int k = 0; k < length; ++k) runs[k][i] = values[starts[i] + k];
  }
}

// Queries lie across the lanes, so that each lane keeps its own two nearest and nothing is ever sorted.
void MeanOfTwoNearest(Strided<const float> queries, int query_count, const float* candidates, int candidate_count,
                      float* distances) {
  const auto search = [=](auto d, int q) HWY_ATTR {
    const auto query = [&](int field) HWY_ATTR { return hn::LoadU(d, queries[field] + q); };
    auto nearest = hn::Set(d, std::numeric_limits<float>::max());
    auto second = nearest;
    for (int group = 0; group < candidate_count; group += kCandidatesInGroup) {
      const auto candidate = [&](int c, int field)
                                 HWY_ATTR { return hn::Set(d, candidates[(group + c) * kPatchFields + field]); };
      const auto dx = hn::Sub(query(kPatchX), candidate(0, kPatchX));
      const auto dy = hn::Sub(query(kPatchY), candidate(0, kPatchY));
      const auto apart = hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, hn::Set(d, 1e-12F)));  // Never 0, for the root.
      const auto divisor = hn::MulAdd(apart, hn::ApproximateReciprocalSqrt(apart), hn::Set(d, 1));
      const auto weight = hn::ApproximateReciprocal(hn::Mul(divisor, divisor));
      HWY_UNROLL(4)
      for (int c = 0; c < kCandidatesInGroup; ++c) {
        auto patch_distance = hn::Add(query(kPatchNorm), candidate(c, kPatchNorm));
        HWY_UNROLL(8)
        for (int i = 0; i < kPatchComponents; ++i) {
          patch_distance = hn::MulAdd(hn::Mul(query(i), hn::Set(d, -2)), candidate(c, i), patch_distance);
        }
        const auto squared = hn::Mul(patch_distance, weight);
        second = hn::Min(second, hn::Max(nearest, squared));
        nearest = hn::Min(nearest, squared);
      }
    }
    const auto sum = hn::Add(hn::Sqrt(hn::ZeroIfNegative(nearest)), hn::Sqrt(hn::ZeroIfNegative(second)));
    hn::StoreU(hn::Mul(sum, hn::Set(d, 0.5F)), d, distances + q);
  };
  const hn::ScalableTag<float> d;
  const int lanes = static_cast<int>(hn::Lanes(d));
  for (int q = 0; q + lanes <= query_count; q += lanes) search(d, q);
  for (int q = query_count - query_count % lanes; q < query_count; ++q) search(hn::CappedTag<float, 1>(), q);
}

}  // namespace fovea::saliency::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::saliency {

HWY_EXPORT(GatherRuns);
HWY_EXPORT(MeanOfTwoNearest);

void GatherRuns(const float* values, std::span<const int> starts, int length, Strided<float> runs) {
  HWY_DYNAMIC_DISPATCH(GatherRuns)(values, starts, length, runs);
}

void MeanOfTwoNearest(Strided<const float> queries, int query_count, const float* candidates, int candidate_count,
                      float* distances) {
  HWY_DYNAMIC_DISPATCH(MeanOfTwoNearest)(queries, query_count, candidates, candidate_count, distances);
}

}  // namespace fovea::saliency
#endif
