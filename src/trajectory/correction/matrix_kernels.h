#pragma once

#include <cstddef>

namespace fovea::trajectory {

// A strided view, which can also stand for a transposed matrix.
struct MatrixView {
  const float* cells;
  int row_step;
  int column_step;
};

// product = left * right. `right` and `product` are packed rows of `columns`, which is a multiple of 16.
void MultiplyPacked(MatrixView left, const float* right, float* product, int rows, int depth, int columns);

struct AdamStep {
  float rate;   // The learning rate, with Adam's bias correction.
  float decay;  // Weight decay: the fraction that each weight loses.
};

// `count` is a multiple of 16.
void ApplyAdam(AdamStep step, const float* gradient, float* mean, float* square, float* weights, size_t count);

inline constexpr float kAdamBeta1 = 0.9F;
inline constexpr float kAdamBeta2 = 0.99F;

}  // namespace fovea::trajectory
