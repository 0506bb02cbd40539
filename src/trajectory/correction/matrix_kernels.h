#pragma once

#include <cstddef>

namespace fovea::trajectory {

// Any matrix, or its transpose.
struct MatrixView {
  const float* cells;
  int row_step;
  int column_step;
};

// product = left * right. `right` and `product` are packed rows of `columns`, which is a multiple of 16.
void MultiplyPacked(MatrixView left, const float* right, float* product, int rows, int depth, int columns);

struct AdamStep {
  float rate;   // With the corrections for the moments' start at 0.
  float decay;  // The share that each weight loses.
};

// `count` is a multiple of 16.
void ApplyAdam(AdamStep step, const float* gradient, float* mean, float* square, float* weights, size_t count);

inline constexpr float kAdamMeanMemory = 0.9F;
inline constexpr float kAdamSquareMemory = 0.99F;

}  // namespace fovea::trajectory
