#include <algorithm>

#include "src/saliency/kernels/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/saliency/kernels/kernels_matrix.cc"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fovea::saliency::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Eight independent sums keep the multiply-add units busy. They are named, as scalable vectors cannot form arrays.
template <class Visit, class... Sums>
HWY_INLINE void ForEachSum(const Visit& visit, Sums&... sums) {
  int index = 0;
  (visit(index++, sums), ...);
}

// A tile that would overhang the product moves back instead, and computes some cells twice.
template <int kVectors, class D>
void MultiplyByTiles(D d, Strided<const float> left, Strided<const float> right, Strided<float> product,
                     ProductShape shape) {
  const int lanes = static_cast<int>(hn::Lanes(d));
  for (int y = 0; y < shape.rows; y += 8 / kVectors) {
    const auto row = [&](int i) { return std::min(y + i / kVectors, shape.rows - 1); };
    for (int x = 0; x < shape.columns; x += kVectors * lanes) {
      const auto column = [&](int i) { return std::min(x + i % kVectors * lanes, shape.columns - lanes); };
      auto s0 = hn::Zero(d), s1 = s0, s2 = s0, s3 = s0, s4 = s0, s5 = s0, s6 = s0, s7 = s0;
      for (int k = 0; k < shape.depth; ++k) {
        const auto add = [&](int i, auto& sum) HWY_ATTR {
          sum = hn::MulAdd(hn::Set(d, left[row(i)][k]), hn::LoadU(d, right[k] + column(i)), sum);
        };
        ForEachSum(add, s0, s1, s2, s3, s4, s5, s6, s7);
      }
      const auto store = [&](int i, auto& sum) HWY_ATTR { hn::StoreU(sum, d, product[row(i)] + column(i)); };
      ForEachSum(store, s0, s1, s2, s3, s4, s5, s6, s7);
    }
  }
}

using WidestTag = hn::CappedTag<float, 16>;

int ProductLanes() { return static_cast<int>(hn::Lanes(WidestTag())); }

HWY_FLATTEN void Multiply(Strided<const float> left, Strided<const float> right, Strided<float> product,
                          ProductShape shape) {
  const WidestTag d;
  const int lanes = ProductLanes();
  if (shape.columns > lanes) {
    MultiplyByTiles<2>(d, left, right, product, shape);
  } else if (shape.columns == lanes) {
    MultiplyByTiles<1>(d, left, right, product, shape);
  } else if (shape.columns >= 4) {
    MultiplyByTiles<2>(hn::CappedTag<float, 4>(), left, right, product, shape);
  } else {
    MultiplyByTiles<1>(hn::CappedTag<float, 1>(), left, right, product, shape);
  }
}

HWY_FLATTEN void AddRowProducts(Strided<const float> matrix, int rows, int columns, double* sums) {
  const hn::ScalableTag<float> d;
  const int lanes = static_cast<int>(hn::Lanes(d));
  const int whole = columns - columns % lanes;
  for (int top = 0; top < rows; top += 4) {
    for (int left = 0; left < std::min(top + 4, rows); left += 2) {
      const auto first = [&](int i) { return matrix[std::min(top + i / 2, rows - 1)]; };
      const auto second = [&](int i) { return matrix[std::min(left + i % 2, rows - 1)]; };
      auto s0 = hn::Zero(d), s1 = s0, s2 = s0, s3 = s0, s4 = s0, s5 = s0, s6 = s0, s7 = s0;
      for (int x = 0; x < whole; x += lanes) {
        const auto add = [&](int i, auto& sum) HWY_ATTR {
          sum = hn::MulAdd(hn::LoadU(d, first(i) + x), hn::LoadU(d, second(i) + x), sum);
        };
        ForEachSum(add, s0, s1, s2, s3, s4, s5, s6, s7);
      }
      const auto store = [&](int i, auto& sum) HWY_ATTR {
        if (top + i / 2 >= rows || left + i % 2 > top + i / 2) return;
        double& total = sums[(top + i / 2) * rows + left + i % 2];
        total += hn::GetLane(hn::SumOfLanes(d, sum));
        for (int x = whole; x < columns; ++x) total += first(i)[x] * second(i)[x];
      };
      ForEachSum(store, s0, s1, s2, s3, s4, s5, s6, s7);
    }
  }
}

}  // namespace fovea::saliency::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::saliency {

HWY_EXPORT(ProductLanes);
HWY_EXPORT(Multiply);
HWY_EXPORT(AddRowProducts);

int ProductLanes() { return HWY_DYNAMIC_DISPATCH(ProductLanes)(); }

void Multiply(Strided<const float> left, Strided<const float> right, Strided<float> product, ProductShape shape) {
  HWY_DYNAMIC_DISPATCH(Multiply)(left, right, product, shape);
}

void AddRowProducts(Strided<const float> matrix, int rows, int columns, double* sums) {
  HWY_DYNAMIC_DISPATCH(AddRowProducts)(matrix, rows, columns, sums);
}

}  // namespace fovea::saliency
#endif
