// The inner loops of ResampleLanczos().
#pragma once

#include <span>

#include <opencv2/core/mat.hpp>

namespace fovea {

inline constexpr int kLanczosBand = 16;  // This many rows are resampled side by side. A vector has no more lanes.

// `band` holds kLanczosBand rows as columns. Result x of each is the sum of its samples from `firsts[x]` on, times row
// x of `weights`. The results go to `rows`, which has them as rows again, with room up to a multiple of 16.
void WeighAcross(const cv::Mat1f& band, std::span<const int> firsts, const cv::Mat1f& weights, cv::Mat1f rows);

// The weighted sum of some rows, rounded and held from 0 to `highest`. `count` is a multiple of 2 * kLanczosBand.
void WeighDown(std::span<const float* const> rows, const float* weights, int count, float highest, uint8_t* sum);
void WeighDown(std::span<const float* const> rows, const float* weights, int count, float highest, uint16_t* sum);

}  // namespace fovea
