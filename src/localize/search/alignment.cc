#include <algorithm>
#include <optional>

#include <Eigen/Cholesky>

#include "src/localize/search/search.h"
#include "src/localize/search/window.h"

namespace fovea::localize {
namespace {

// A linear model of the scene's window: the remembered one, with a small warp, a gain and an offset.
class Regression {
 public:
  Regression(const Window& remembered, const Samples& weights) {
    const Moments moments = MomentsOf(remembered.intensities, weights);
    const Grid& grid = WindowGrid();
    std::array<Samples, kTerms> terms;
    for (Samples& term : terms) {
      std::fill_n(term.begin(), kFirstInner, 0.F);
      std::fill(term.begin() + kLastInner, term.end(), 0.F);
    }
    const float *xs = grid.x.data(), *ys = grid.y.data();
#pragma omp simd
    for (int i = kFirstInner; i < kLastInner; ++i) {
      const float across = remembered.Dx(i), down = remembered.Dy(i);
      terms[0][i] = across * xs[i];
      terms[1][i] = across * ys[i];
      terms[2][i] = down * xs[i];
      terms[3][i] = down * ys[i];
      terms[4][i] = across;
      terms[5][i] = down;
      terms[6][i] = remembered.intensities[i] - moments.mean;
      terms[7][i] = 1;
    }
    Eigen::Matrix<float, kTerms, kTerms> normal = Eigen::Matrix<float, kTerms, kTerms>::Zero();
    for (int term = 0; term < kTerms; ++term) {
      for (int i = 0; i < kSamples; ++i) weighted_[term][i] = terms[term][i] * weights[i];
      DotRows(terms[0].data(), term + 1, weighted_[term], normal.col(term).data());
    }
    // Damping keeps unobservable parameters still, such as the position along an edge.
    constexpr float kShapeDamping = 1, kShiftDamping = 0.005F;
    const float energy = normal(4, 4) + normal(5, 5);
    normal.diagonal().head<4>().array() += kShapeDamping * energy;
    normal.diagonal().segment<2>(4).array() += kShiftDamping * energy;
    normal.diagonal().array() += 1e-2F;
    solver_.compute(normal);
  }

  // The warp from the scene's samples to the remembered ones. Nothing if the two windows do not even correlate.
  std::optional<Pose> Displacement(const Window& seen) const {
    Eigen::Matrix<float, kTerms, 1> fit;
    DotRows(weighted_[0].data(), kTerms, seen.intensities, fit.data());
    solver_.solveInPlace(fit);
    if (!(fit[6] > 0.02F)) return std::nullopt;
    fit /= fit[6];
    return Pose{{fit[4], fit[5]}, {1 + fit[0], fit[1], fit[2], 1 + fit[3]}};
  }

 private:
  static constexpr int kTerms = 8;

  std::array<Samples, kTerms> weighted_;
  Eigen::LLT<Eigen::Matrix<float, kTerms, kTerms>, Eigen::Upper> solver_;
};

bool IsPlausible(const cv::Matx22f& warp) {
  constexpr float kLargestZoom = 7, kLargestSlant = 5;
  const auto area = static_cast<float>(cv::determinant(warp));
  return area > 1 / (kLargestZoom * kLargestZoom) && area < kLargestZoom * kLargestZoom &&
         warp.dot(warp) < (kLargestSlant + 1 / kLargestSlant) * area;
}

}  // namespace

Alignment Align(const Appearance& appearance, const Pyramid& scene, const Pose& start, float spacing, int steps,
                bool with_core) {
  const PointList points = WindowGrid().points();
  const OctavePose memory(appearance.octaves, {appearance.centre, Scaling(spacing)});
  const Window remembered(memory);
  Pose window{start.centre, start.axes * spacing};
  const int octave = OctaveFor(window.scale());
  Samples weights = WindowWeights();
  memory.MaskOutside(points, weights.data());
  OctavePose(scene, window, octave).MaskOutside(points, weights.data());

  if (steps > 0) {
    const Regression regression(remembered, weights);
    for (int step = 0; step < steps; ++step) {
      const std::optional<Pose> moved = regression.Displacement(Window(OctavePose(scene, window, octave)));
      if (!moved) return {start};
      window.axes = window.axes * moved->axes.inv();
      window.centre -= window.axes * moved->centre;
      if (!IsPlausible(window.axes * (1 / spacing))) return {start};
      constexpr float kSettled = 0.01F;  // Squared samples.
      const cv::Matx22f reshaped = (moved->axes - cv::Matx22f::eye()) * (kWindowSide / 4.F);
      if (moved->centre.dot(moved->centre) + reshaped.dot(reshaped) < kSettled) break;
    }
  }
  const OctavePose last(scene, window, octave);
  last.MaskOutside(points, weights.data());
  const Window seen(last);

  return {.pose = {window.centre, window.axes * (1 / spacing)},
          .gradient_score = GradientCorrelation(remembered, seen, weights),
          .intensity_score = IntensityCorrelation(remembered, seen, weights),
          .core_score = with_core ? CoreCorrelation(remembered, seen, weights) : 0};
}

}  // namespace fovea::localize
