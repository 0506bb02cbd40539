#include "src/trajectory/correction/matrix_kernels.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/trajectory/correction/matrix_kernels.cc"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fovea::trajectory::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, 16>;

// Tiles of kRows rows by 4 or 2 vectors. One that would overhang moves back instead, and computes some cells twice.
template <int kRows, int kVectors>
HWY_INLINE void MultiplyTiles(MatrixView left, const float* right, float* product, int rows, int depth, int columns) {
  const Tag d;
  const int lanes = static_cast<int>(hn::Lanes(d));
  for (int y = 0; y < rows; y += kRows) {
    for (int x = 0; x < columns; x += kVectors * lanes) {
      const auto row = [&](int i) { return std::min(y + i / kVectors, rows - 1); };
      const auto column = [&](int i) { return std::min(x + i % kVectors * lanes, columns - lanes); };
      auto s0 = hn::Zero(d), s1 = s0, s2 = s0, s3 = s0, s4 = s0, s5 = s0, s6 = s0, s7 = s0;
      const auto for_each = [&](const auto& visit) HWY_ATTR {
        visit(0, s0), visit(1, s1), visit(2, s2), visit(3, s3);
        if constexpr (kRows * kVectors == 8) visit(4, s4), visit(5, s5), visit(6, s6), visit(7, s7);
      };
      for (int k = 0; k < depth; ++k) {
        for_each([&](int i, auto& sum) HWY_ATTR {
          const auto factor = hn::Set(d, left.cells[row(i) * left.row_step + k * left.column_step]);
          sum = hn::MulAdd(factor, hn::LoadU(d, &right[k * columns + column(i)]), sum);
        });
      }
      for_each([&](int i, auto& sum) HWY_ATTR { hn::StoreU(sum, d, &product[row(i) * columns + column(i)]); });
    }
  }
}

HWY_FLATTEN void MultiplyPacked(MatrixView left, const float* right, float* product, int rows, int depth, int columns) {
  if (rows == 1) return MultiplyTiles<1, 4>(left, right, product, rows, depth, columns);
  MultiplyTiles<4, 2>(left, right, product, rows, depth, columns);
}

void ApplyAdam(AdamStep step, const float* gradient, float* mean, float* square, float* weights, size_t count) {
  const Tag d;
  const auto tiny = hn::Set(d, 1e-12F);  // Also keeps the moments of dead units clear of slow denormal numbers.
  for (size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto g = hn::LoadU(d, gradient + i) + tiny;
    const auto first = hn::MulAdd(hn::LoadU(d, mean + i) - g, hn::Set(d, kAdamBeta1), g);
    const auto second = hn::MulAdd(hn::LoadU(d, square + i) - g * g, hn::Set(d, kAdamBeta2), g * g);
    const auto kept = hn::LoadU(d, weights + i) * hn::Set(d, 1 - step.decay);
    hn::StoreU(first, d, mean + i);
    hn::StoreU(second, d, square + i);
    hn::StoreU(kept - hn::Set(d, step.rate) * first / hn::Sqrt(second + tiny), d, weights + i);
  }
}

}  // namespace fovea::trajectory::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::trajectory {

HWY_EXPORT(MultiplyPacked);
HWY_EXPORT(ApplyAdam);

void MultiplyPacked(MatrixView left, const float* right, float* product, int rows, int depth, int columns) {
  HWY_DYNAMIC_DISPATCH(MultiplyPacked)(left, right, product, rows, depth, columns);
}

void ApplyAdam(AdamStep step, const float* gradient, float* mean, float* square, float* weights, size_t count) {
  HWY_DYNAMIC_DISPATCH(ApplyAdam)(step, gradient, mean, square, weights, count);
}

}  // namespace fovea::trajectory
#endif
