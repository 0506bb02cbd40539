// A face on a small upright grid, with the head held still between two frames.
#pragma once

#include <array>
#include <numeric>

#include <Eigen/Core>

#include "fovea/face/face.h"
#include "src/talk/cutout.h"

namespace fovea::talk {

inline constexpr int kPatchColumns = 40, kPatchRows = 48;
inline constexpr float kMouthColumn = 19.5F, kMouthRow = 29.5F;  // Where the face's landmark lies.

template <int Rows>
using PatchTop = Eigen::Array<float, Rows, kPatchColumns, Eigen::RowMajor>;
using Patch = PatchTop<kPatchRows>;

// Where the patch of a face lies, as Cutout defines it.
cv::Matx33f PlacePatch(const Face& face);

// Lightly smoothed.
Patch SamplePatch(const Cutout& cutout, const cv::Matx33f& placement);

// Refines a placement on `earlier`, until its eyes and nose lie on those of `patch`.
cv::Matx33f AlignHead(const Patch& patch, const Cutout& earlier, cv::Matx33f placement);

// Filters the cells as one long row, which vectorises well. So the cells near the edges mean nothing.
template <int Rows, size_t Taps>
PatchTop<Rows> Filtered(const PatchTop<Rows>& cells, const std::array<float, Taps>& taps, int stride) {
  PatchTop<Rows> result = cells * std::reduce(taps.begin(), taps.end());
  const int reach = static_cast<int>(Taps / 2) * stride;
  const float* const in = cells.data();
  float* const out = result.data();
#pragma omp simd
  for (int i = reach; i < Rows * kPatchColumns - reach; ++i) {
    float sum = 0;
#pragma GCC unroll 16
    for (int tap = 0; tap < static_cast<int>(Taps); ++tap) sum += taps[tap] * in[i - reach + tap * stride];
    out[i] = sum;
  }
  return result;
}

template <int Rows, size_t Taps>
PatchTop<Rows> Smoothed(const PatchTop<Rows>& cells, const std::array<float, Taps>& taps) {
  return Filtered(Filtered(cells, taps, 1), taps, kPatchColumns);
}

inline Patch SlopeAcross(const Patch& cells) { return Filtered(cells, std::array{-0.5F, 0.F, 0.5F}, 1); }
inline Patch SlopeDown(const Patch& cells) { return Filtered(cells, std::array{-0.5F, 0.F, 0.5F}, kPatchColumns); }

}  // namespace fovea::talk
