#include "src/localize/alignment.h"

#include <algorithm>
#include <optional>

#include <Eigen/Cholesky>

namespace fovea::localize {
namespace {

constexpr int kWindowSide = 20, kSamples = kWindowSide * kWindowSide;
constexpr int kFirstInner = kWindowSide, kLastInner = kSamples - kWindowSide;
using Samples = std::array<float, kSamples>;

const Grid& WindowGrid() {
  static const Grid grid = Grid::Square(kWindowSide);
  return grid;
}

// Zero on the window's rim, where slopes are unknown.
const Samples& WindowWeights() {
  static const Samples weights = [] {
    constexpr float kRadius = (kWindowSide - 1) / 2.F;
    const Grid& grid = WindowGrid();
    Samples result;
    for (int i = 0; i < kSamples; ++i) {
      result[i] = std::max(0.F, 1 - (grid.x[i] * grid.x[i] + grid.y[i] * grid.y[i]) / (kRadius * kRadius));
    }
    return result;
  }();
  return weights;
}

struct Window {
  explicit Window(const OctavePose& pose) { pose.Sample(WindowGrid().points(), shades.data()); }

  float Across(int i) const { return (shades[i + 1] - shades[i - 1]) / 2; }
  float Down(int i) const { return (shades[i + kWindowSide] - shades[i - kWindowSide]) / 2; }

  Samples shades;
};

struct Spread {
  float total, mean, variance;
};

Spread SpreadOf(const Samples& values, const Samples& weights) {
  const float rough = values[(kSamples + kWindowSide) / 2];  // Keeps the squares small.
  float total = 1e-6F, sum = 0, squares = 0;
#pragma omp simd reduction(+ : total, sum, squares)
  for (int i = kFirstInner; i < kLastInner; ++i) {
    const float value = values[i] - rough;
    total += weights[i];
    sum += weights[i] * value;
    squares += weights[i] * value * value;
  }
  return {total, rough + sum / total, std::max(squares / total - sum * sum / (total * total), 0.F)};
}

// Explains the scene's window as the remembered one, moved a little and lit differently.
class Regression {
 public:
  Regression(const Window& remembered, const Samples& weights) {
    const Spread spread = SpreadOf(remembered.shades, weights);
    const Grid& grid = WindowGrid();
    std::array<Samples, kTerms> terms;
    for (Samples& term : terms) {
      std::fill_n(term.begin(), kFirstInner, 0.F);
      std::fill(term.begin() + kLastInner, term.end(), 0.F);
    }
    const float *xs = grid.x.data(), *ys = grid.y.data();
#pragma omp simd
    for (int i = kFirstInner; i < kLastInner; ++i) {
      const float across = remembered.Across(i), down = remembered.Down(i);
      terms[0][i] = across * xs[i];
      terms[1][i] = across * ys[i];
      terms[2][i] = down * xs[i];
      terms[3][i] = down * ys[i];
      terms[4][i] = across;
      terms[5][i] = down;
      terms[6][i] = remembered.shades[i] - spread.mean;
      terms[7][i] = 1;
    }
    Eigen::Matrix<float, kTerms, kTerms> normal = Eigen::Matrix<float, kTerms, kTerms>::Zero();
    for (int term = 0; term < kTerms; ++term) {
      for (int i = 0; i < kSamples; ++i) weighted_[term][i] = terms[term][i] * weights[i];
      DotRows(terms[0].data(), term + 1, weighted_[term], normal.col(term).data());
    }
    // Damping holds still whatever the window cannot tell, such as the place along an edge.
    constexpr float kShapeDamping = 1.F;
    constexpr float kShiftDamping = 0.005F;
    const float energy = normal(4, 4) + normal(5, 5);
    normal.diagonal().head<4>().array() += kShapeDamping * energy;
    normal.diagonal().segment<2>(4).array() += kShiftDamping * energy;
    normal.diagonal().array() += 1e-2F;
    solver_.compute(normal);
  }

  // Takes the scene's samples to the remembered ones that they show. Nothing if the two do not even correlate.
  std::optional<Pose> Displacement(const Window& seen) const {
    Eigen::Matrix<float, kTerms, 1> fit;
    DotRows(weighted_[0].data(), kTerms, seen.shades, fit.data());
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
  constexpr float kLargestZoom = 7, kLargestSlant = 4;
  const auto area = static_cast<float>(cv::determinant(warp));
  return area > 1 / (kLargestZoom * kLargestZoom) && area < kLargestZoom * kLargestZoom &&
         warp.dot(warp) < (kLargestSlant + 1 / kLargestSlant) * area;
}

void Score(const Window& remembered, const Window& seen, const Samples& weights, Alignment& alignment) {
  const Spread ours = SpreadOf(remembered.shades, weights), theirs = SpreadOf(seen.shades, weights);
  constexpr float kShadeNoise = 4.F;
  constexpr float kSlopeNoise = 0.1F;
  constexpr float kSoft = 0.005F;
  constexpr float kIso = 0.95F;
  // Steep slopes count less than their square, or one edge would decide, and any edge resembles any other.
  const float our_knee = kSoft * ours.variance + kSlopeNoise, their_knee = kSoft * theirs.variance + kSlopeNoise;
  float covariance = 0, xx = 0, xy = 0, yy = 0, uu = 0, uv = 0, vv = 0, xu = 0, xv = 0, yv = 0;
#pragma omp simd reduction(+ : covariance, xx, xy, yy, uu, uv, vv, xu, xv, yv)
  for (int i = kFirstInner; i < kLastInner; ++i) {
    covariance += weights[i] * (remembered.shades[i] - ours.mean) * (seen.shades[i] - theirs.mean);
    float x = remembered.Across(i), y = remembered.Down(i), u = seen.Across(i), v = seen.Down(i);
    const float our_gain = std::sqrt(weights[i] / (x * x + y * y + our_knee));
    const float their_gain = std::sqrt(weights[i] / (u * u + v * v + their_knee));
    x *= our_gain, y *= our_gain, u *= their_gain, v *= their_gain;
    xx += x * x, xy += x * y, yy += y * y;
    uu += u * u, uv += u * v, vv += v * v;
    xu += x * u, xv += x * v + y * u, yv += y * v;
  }
  alignment.shades = (covariance / ours.total + kShadeNoise) /
                     std::sqrt((ours.variance + kShadeNoise) * (theirs.variance + kShadeNoise));
  // Likewise each direction counts alike, however few slopes point along it.
  const float floor = (1 - kIso) * (xx + yy) + 1e-3F, along_x = yy + floor, along_y = xx + floor;
  const auto product = [&](float in_x, float mixed, float in_y) {
    return along_x * in_x - xy * mixed + along_y * in_y;
  };
  constexpr float kCoverPower = 0.25F;
  static const float whole = SpreadOf(WindowWeights(), WindowWeights()).total;
  alignment.slopes = product(xu, xv, yv) / std::sqrt(product(xx, 2 * xy, yy) * product(uu, 2 * uv, vv) + 1e-3F) *
                     std::pow(ours.total / whole, kCoverPower);  // A part of a window matches by chance more easily.
}

}  // namespace

Alignment Align(const Appearance& appearance, const Pyramid& scene, const Pose& start, float spacing, int steps) {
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
  Alignment alignment{.pose = {window.centre, window.axes * (1 / spacing)}};
  const OctavePose last(scene, window, octave);
  last.MaskOutside(points, weights.data());
  Score(remembered, Window(last), weights, alignment);
  return alignment;
}

float Texture(const Appearance& appearance) {
  const float spacing = 2 * appearance.acuity;
  const Window window(OctavePose(appearance.octaves, {appearance.centre, Scaling(spacing)}));
  const Samples& weights = WindowWeights();
  float total = 0, xx = 0, xy = 0, yy = 0;
  for (int i = kFirstInner; i < kLastInner; ++i) {
    const float across = window.Across(i), down = window.Down(i);
    total += weights[i];
    xx += weights[i] * across * across;
    xy += weights[i] * across * down;
    yy += weights[i] * down * down;
  }
  const float least = (xx + yy) / 2 - std::hypot((xx - yy) / 2, xy);
  return std::sqrt(std::max(least, 0.F) / total) / spacing;
}

}  // namespace fovea::localize
