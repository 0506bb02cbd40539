#include <cmath>
#include <complex>
#include <numbers>

#include "tests/saliency/reference/reference.h"
#include "tests/saliency/reference/steps.h"

namespace fovea::reference {
namespace {

using Complex = std::complex<double>;
using ComplexPlane = cv::Mat_<Complex>;

constexpr int kWidth = 85;
constexpr int kHeight = 64;

Planes SmallBgr(const Frame& frame) {
  Planes planes = Split(frame.Bgr(View::k352), 1.0 / 255);
  for (Plane& plane : planes) plane = Resize(plane, {kWidth, kHeight});
  return planes;
}

Plane Luma(const Planes& bgr) { return 0.299 * bgr[2] + 0.587 * bgr[1] + 0.114 * bgr[0]; }

// Transforms the rows and transposes, so that two calls cover both axes.
ComplexPlane DftAndTurn(const ComplexPlane& plane, double sign) {
  ComplexPlane result(plane.cols, plane.rows, Complex());
  for (int k = 0; k < plane.cols; ++k) {
    for (int x = 0; x < plane.cols; ++x) {
      const Complex turn = std::polar(1.0, sign * 2 * std::numbers::pi * k * x / plane.cols);
      for (int row = 0; row < plane.rows; ++row) result(k, row) += plane(row, x) * turn;
    }
  }
  return result;
}

ComplexPlane Dft(const ComplexPlane& plane, double sign) { return DftAndTurn(DftAndTurn(plane, sign), sign); }

// How much of each cell a disk of radius 3 covers.
Plane Disk() {
  constexpr int kSamples = 100;
  Plane disk = Plane::zeros(7, 7);
  for (int y = 0; y < 7 * kSamples; ++y) {
    for (int x = 0; x < 7 * kSamples; ++x) {
      if (std::hypot((x + 0.5) / kSamples - 3.5, (y + 0.5) / kSamples - 3.5) <= 3) ++disk(y / kSamples, x / kSamples);
    }
  }
  return disk / cv::sum(disk)[0];
}

}  // namespace

cv::Mat1d Pqft(const FrameWindow& window) {
  const Planes bgr = SmallBgr(*window.current);
  const Plane motion = cv::abs(Luma(bgr) - Luma(window.earlier.size() > 1 ? SmallBgr(*window.earlier[1]) : bgr));
  ComplexPlane f1(kHeight, kWidth);
  ComplexPlane f2(kHeight, kWidth);
  for (int i = 0; i < kWidth * kHeight; ++i) {
    const double r = bgr[2](i);
    const double g = bgr[1](i);
    const double b = bgr[0](i);
    const double intensity = (r + g + b) / 3;
    const double rg = 1.5 * (r - g);
    const double by = b - (r + g) / 2 - std::max(std::min(r, g) - b, 0.0);
    f1(i) = {motion(i), (rg + by + intensity) / std::sqrt(3)};
    f2(i) = {(rg - by) / std::sqrt(2), (rg + by - 2 * intensity) / std::sqrt(6)};
  }

  f1 = Dft(f1, -1);
  f2 = Dft(f2, -1);
  for (int i = 0; i < kWidth * kHeight; ++i) {
    const double amplitude = std::sqrt(std::norm(f1(i)) + std::norm(f2(i)));
    const double gain = amplitude > 1e-6 ? 1 / amplitude : 0;
    f1(i) *= gain;
    f2(i) *= gain;
  }
  f1 = Dft(f1, 1);
  f2 = Dft(f2, 1);

  Plane energy = Plane::zeros(kHeight, kWidth);
  for (int y = 1; y < kHeight - 1; ++y) {
    for (int x = 1; x < kWidth - 1; ++x) energy(y, x) = std::norm(f1(y, x)) + std::norm(f2(y, x));
  }
  Plane averaged;
  cv::filter2D(energy, averaged, CV_64F, Disk(), {-1, -1}, 0, cv::BORDER_CONSTANT);
  return Unit(averaged);
}

}  // namespace fovea::reference
