#include <algorithm>
#include <cmath>
#include <numbers>

#include <Eigen/Cholesky>
#include <opencv2/core.hpp>

#include "src/saliency/classic/classic.h"
#include "src/saliency/kernels/planes.h"
#include "src/saliency/kernels/separable.h"

namespace fovea::saliency {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Samples in a batch: they stay in the cache, and their sums keep enough digits in floats.
constexpr int kBatch = 256;

// The lower triangle of the rows' mean products.
Matrix Moments(const Map& samples) {
  Matrix sums = Matrix::Zero(samples.rows, samples.rows);
  const Strided<const float> rows = Reading(samples);
  for (int first = 0; first < samples.cols; first += kBatch) {
    AddRowProducts({rows.data + first, rows.stride}, samples.rows, std::min(kBatch, samples.cols - first), sums.data());
  }
  return sums / samples.cols;
}

// Thanks to the row of ones, all but the first row and column of this are the Cholesky factor of the covariance, and
// its inverse subtracts the mean as well as whitening.
Matrix Factor(const Matrix& moments) {
  const int features = static_cast<int>(moments.rows()) - 1;
  const double floor = 1e-12 * moments.diagonal().tail(features).sum() + 1e-20;
  // Features can be copies of each other, and rounding then leaves the moments short of positive definite.
  for (double ridge = 1e-7;; ridge *= 10) {
    Matrix ridged = moments;
    for (int i = 1; i <= features; ++i) ridged(i, i) += ridge * moments(i, i) + floor;
    const Eigen::LLT<Matrix> cholesky(ridged);
    if (cholesky.info() == Eigen::Success) return cholesky.matrixL();
  }
}

}  // namespace

void MeasureRarity(const Map& samples, Map rarity) {
  constexpr float kUnderflow = 1490;  // Where the authors' density, a double, reaches its smallest value.
  const int features = samples.rows - 1;
  const Matrix factor = Factor(Moments(samples));
  Matrix inverse = factor.triangularView<Eigen::Lower>().solve(Matrix::Identity(samples.rows, samples.rows));
  const AxisFilter whiten(AxisWeights(cv::Mat1d(features, samples.rows, &inverse(1, 0))), Axis::kVertical);

  Scratch scratch;
  const Map whitened = scratch.Take(features, kBatch);
  for (int first = 0; first < samples.cols; first += kBatch) {
    const int count = std::min(kBatch, samples.cols - first);
    whiten.Apply(samples.colRange(first, first + count), whitened.colRange(0, count));
    SumSquaresOfColumns(Reading(whitened), features, count, rarity[0] + first);
  }

  double constant = features * std::log(2 * std::numbers::pi);
  for (int i = 1; i <= features; ++i) constant += 2 * std::log(factor(i, i));
  const auto offset = static_cast<float>(constant);
  for (float& value : Cells(rarity)) {
    value = std::max(std::min(value, kUnderflow) + offset, 0.F) * (std::numbers::log10e_v<float> / 2);
  }
  cv::sqrt(rarity, rarity);
}

}  // namespace fovea::saliency
