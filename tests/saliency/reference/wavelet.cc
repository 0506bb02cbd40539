#include <cmath>
#include <numbers>
#include <vector>

#include "tests/saliency/reference/reference.h"
#include "tests/saliency/reference/steps.h"

namespace fovea::reference {
namespace {

constexpr std::array kLowPass = {0.0033357253,  -0.0125807520, -0.0062414902, 0.0775714938, -0.0322448696,
                                 -0.2422948871, 0.1384281459,  0.7243085284,  0.6038292698, 0.1601023980};

// Both steps work along the rows and transpose, so that two calls cover both axes.
Plane DownAndTurn(const Plane& x) {
  Plane a = Plane::zeros((x.cols + 9) / 2, x.rows);
  for (int row = 0; row < x.rows; ++row) {
    for (int k = 0; k < a.rows; ++k) {
      for (int j = 0; j < 10; ++j) a(k, row) += kLowPass[j] * x(row, Mirror(2 * k + 1 - j, x.cols));
    }
  }
  return a;
}

Plane UpAndTurn(const Plane& a, int length) {
  Plane x(length, a.rows);
  for (int i = 0; i < length; ++i) {
    for (int row = 0; row < a.rows; ++row) {
      double sum = 0;
      for (int k = i / 2; k < a.cols && 2 * k + 1 - i < 10; ++k) sum += a(row, k) * kLowPass[2 * k + 1 - i];
      x(i, row) = sum;
    }
  }
  return x;
}

Plane Approximation(const Plane& x, int levels) {
  if (levels == 0) return x;
  return UpAndTurn(UpAndTurn(Approximation(DownAndTurn(DownAndTurn(x)), levels - 1), x.cols), x.rows);
}

Plane Blur(const Plane& plane) {
  Plane result;
  cv::GaussianBlur(plane, result, {5, 5}, 5, 5, cv::BORDER_REFLECT);
  return result;
}

// `features` has a row for each feature and a column for each pixel.
Plane Rarity(Plane features) {
  const int count = features.rows;
  for (int i = 0; i < count; ++i) features.row(i) -= cv::mean(features.row(i));
  Plane covariance;
  cv::mulTransposed(features, covariance, false, cv::noArray(), 1.0 / (features.cols - 1));
  covariance += Plane::eye(count, count) * 1e-12 * cv::trace(covariance)[0];
  const Plane solved = Plane(covariance.inv(cv::DECOMP_CHOLESKY)) * features;
  Plane mahalanobis;
  cv::reduce(features.mul(solved), mahalanobis, 0, cv::REDUCE_SUM);
  const double constant = count * std::log(2 * std::numbers::pi) + std::log(cv::determinant(covariance));
  return Power((Plane(cv::min(mahalanobis, 1490)) + constant) / (2 * std::numbers::ln10), 0.5);
}

}  // namespace

cv::Mat1d Wavelet(const FrameWindow& window) {
  const cv::Size size = window.current->size(View::k352);
  const int levels = cvFloor(std::log2(std::max(size.width, size.height))) + 1;
  const Planes lab = Lab8(window.current->Bgr(View::k352));
  Plane local = Plane::zeros(size);
  Plane features;
  for (int level = 1; level <= levels; ++level) {
    Plane strongest = Plane::zeros(size);
    for (const Plane& channel : lab) {
      if (IsFlat(channel)) continue;
      const Plane x = 255 * Unit(channel);
      const Plane detail = x - Approximation(x, level);
      const Plane feature = detail.mul(detail) / 1e4;
      strongest = cv::max(strongest, feature);
      features.push_back(Plane(feature.reshape(1, 1)));
    }
    local += strongest;
  }
  if (features.empty()) return local;

  Plane gain;
  cv::exp(Unit(Blur(Rarity(features).reshape(1, size.height))), gain);
  const Plane saliency = Unit(Blur(Power(Unit(Blur(local)).mul(gain), 0.34657)));
  return Unit(AttendToFoci(saliency, 0.8));
}

}  // namespace fovea::reference
