#include "src/scoring/kernels.h"

#include <algorithm>
#include <array>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/scoring/kernels.cc"
#include <hwy/foreach_target.h>  // Before the other two.
//
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fovea::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Tag>;

constexpr size_t kRun = 1024;  // A multiple of every vector's length.

// A run of values that can be read in whole vectors: a short one is copied and filled up with `padding`.
class Run {
 public:
  Run(std::span<const float> values, size_t start, float padding) : data_(values.data() + start) {
    if (values.size() - start >= kRun) return;
    std::fill(std::copy(data_, values.data() + values.size(), copy_.begin()), copy_.end(), padding);
    data_ = copy_.data();
  }
  Vector At(size_t i) const { return hn::LoadU(Tag(), data_ + i); }

 private:
  const float* data_;
  std::array<float, kRun> copy_;
};

HWY_INLINE double Total(Vector v) { return hn::GetLane(hn::SumOfLanes(Tag(), v)); }

// `term` must give 0 for two zeros.
template <typename Term>
HWY_INLINE double SumOver(const Scaled& a, const Scaled& b, Term term) {
  const Tag tag;
  double total = 0;
  for (size_t start = 0; start < a.values.size(); start += kRun) {
    const Run run_a(a.values, start, a.offset);
    const Run run_b(b.values, start, b.offset);
    Vector sum = hn::Zero(tag);
    for (size_t i = 0; i < kRun; i += hn::Lanes(tag)) {
      sum = hn::Add(sum, term(hn::Mul(hn::Sub(run_a.At(i), hn::Set(tag, a.offset)), hn::Set(tag, a.scale)),
                              hn::Mul(hn::Sub(run_b.At(i), hn::Set(tag, b.offset)), hn::Set(tag, b.scale))));
    }
    total += Total(sum);
  }
  return total;
}

double Products(const Scaled& a, const Scaled& b) {
  return SumOver(a, b, [](Vector x, Vector y) HWY_ATTR { return hn::Mul(x, y); });
}

double Minima(const Scaled& a, const Scaled& b) {
  return SumOver(a, b, [](Vector x, Vector y) HWY_ATTR { return hn::Min(x, y); });
}

double Divergence(const Scaled& a, const Scaled& b) {
  return SumOver(a, b, [](Vector p, Vector q) HWY_ATTR {
    const Vector epsilon = hn::Set(Tag(), kEpsilon);
    return hn::Mul(q, hn::Log(Tag(), hn::Add(epsilon, hn::Div(q, hn::Add(p, epsilon)))));
  });
}

// Summed from the first value, so that a large common offset costs no digits.
Extent FindExtent(std::span<const float> values) {
  const Tag tag;
  const float first = values.empty() ? 0 : values[0];
  Vector low = hn::Set(tag, first);
  Vector high = low;
  double total = static_cast<double>(first) * static_cast<double>(values.size());
  for (size_t start = 0; start < values.size(); start += kRun) {
    const Run run(values, start, first);
    Vector sum = hn::Zero(tag);
    for (size_t i = 0; i < kRun; i += hn::Lanes(tag)) {
      low = hn::Min(low, run.At(i));
      high = hn::Max(high, run.At(i));
      sum = hn::Add(sum, hn::Sub(run.At(i), hn::Set(tag, first)));
    }
    total += Total(sum);
  }
  return {hn::GetLane(hn::MinOfLanes(tag, low)), hn::GetLane(hn::MaxOfLanes(tag, high)), total};
}

void OuterProduct(std::span<const float> down, std::span<const float> across, float* target, size_t stride) {
  const Tag tag;
  for (const float weight : down) {
    size_t x = 0;
    for (; x + hn::Lanes(tag) <= across.size(); x += hn::Lanes(tag)) {
      hn::StoreU(hn::MulAdd(hn::Set(tag, weight), hn::LoadU(tag, &across[x]), hn::LoadU(tag, target + x)), tag,
                 target + x);
    }
    for (; x < across.size(); ++x) target[x] += weight * across[x];
    target += stride;
  }
}

// Neighbouring pixels are alike, so most thresholds lie outside a run's range and need no comparisons.
void Tallies(std::span<const float> values, std::span<const float> weights, std::span<const float> thresholds,
             std::span<Tally> tallies) {
  static const std::array<float, kRun> ones = [] {
    std::array<float, kRun> filled{};
    filled.fill(1);
    return filled;
  }();
  const Tag tag;
  for (size_t start = 0; start < values.size(); start += kRun) {
    const size_t length = std::min(kRun, values.size() - start);
    const std::span<const float> own_weights =
        weights.empty() ? std::span(ones).first(length) : weights.subspan(start, length);
    const Extent extent = FindExtent(values.subspan(start, length));
    const double all = weights.empty() ? static_cast<double>(length) : FindExtent(own_weights).sum;
    const Run run(values, start, 0);
    const Run weight(own_weights, 0, 0);
    for (size_t t = 0; t < thresholds.size(); ++t) {
      if (thresholds[t] > extent.high) tallies[t].below += all;
      if (thresholds[t] > extent.high || thresholds[t] < extent.low) continue;
      const Vector threshold = hn::Set(tag, thresholds[t]);
      Vector below = hn::Zero(tag);
      Vector equal = hn::Zero(tag);
      for (size_t i = 0; i < kRun; i += hn::Lanes(tag)) {
        below = hn::Add(below, hn::IfThenElseZero(hn::Lt(run.At(i), threshold), weight.At(i)));
        equal = hn::Add(equal, hn::IfThenElseZero(hn::Eq(run.At(i), threshold), weight.At(i)));
      }
      tallies[t].below += Total(below);
      tallies[t].equal += Total(equal);
    }
  }
}

}  // namespace
}  // namespace fovea::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea {

HWY_EXPORT(FindExtent);
HWY_EXPORT(Products);
HWY_EXPORT(Minima);
HWY_EXPORT(Divergence);
HWY_EXPORT(OuterProduct);
HWY_EXPORT(Tallies);

Extent ExtentOf(std::span<const float> values) { return HWY_DYNAMIC_DISPATCH(FindExtent)(values); }
double SumOfProducts(const Scaled& a, const Scaled& b) { return HWY_DYNAMIC_DISPATCH(Products)(a, b); }
double SumOfMinima(const Scaled& a, const Scaled& b) { return HWY_DYNAMIC_DISPATCH(Minima)(a, b); }
double SumOfDivergence(const Scaled& p, const Scaled& q) { return HWY_DYNAMIC_DISPATCH(Divergence)(p, q); }

void AddOuterProduct(std::span<const float> down, std::span<const float> across, float* target, size_t stride) {
  HWY_DYNAMIC_DISPATCH(OuterProduct)(down, across, target, stride);
}

void TallyAgainst(std::span<const float> values, std::span<const float> weights, std::span<const float> thresholds,
                  std::span<Tally> tallies) {
  HWY_DYNAMIC_DISPATCH(Tallies)(values, weights, thresholds, tallies);
}

}  // namespace fovea
#endif
