#include "src/localize/search/window.h"

#include <algorithm>

namespace fovea::localize {

const Grid& WindowGrid() {
  static const Grid grid = Grid::Square(kWindowSide);
  return grid;
}

namespace {

constexpr float kNoiseVariance = 4;

Samples WeightsWithin(float radius) {
  const Grid& grid = WindowGrid();
  Samples result;
  for (int i = 0; i < kSamples; ++i)
    result[i] = std::max(0.F, 1 - (grid.x[i] * grid.x[i] + grid.y[i] * grid.y[i]) / (radius * radius));
  return result;
}

}  // namespace

const Samples& WindowWeights() {
  static const Samples weights = WeightsWithin((kWindowSide - 1) / 2.F);
  return weights;
}

Moments MomentsOf(const Samples& values, const Samples& weights) {
  const float rough = values[(kSamples + kWindowSide) / 2];  // Subtracting it keeps the squares small.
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

float IntensityCorrelation(const Window& ours, const Window& theirs, const Samples& weights) {
  const Moments our = MomentsOf(ours.intensities, weights), their = MomentsOf(theirs.intensities, weights);
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = kFirstInner; i < kLastInner; ++i) {
    sum += weights[i] * (ours.intensities[i] - our.mean) * (theirs.intensities[i] - their.mean);
  }
  return (sum / our.total + kNoiseVariance) /
         std::sqrt((our.variance + kNoiseVariance) * (their.variance + kNoiseVariance));
}

float CoreCorrelation(const Window& ours, const Window& theirs, const Samples& weights) {
  constexpr float kLeftByBlur = 0.4F;
  static const Samples middle = WeightsWithin(kWindowSide / 4.F);
  Samples core;
  for (int i = 0; i < kSamples; ++i) core[i] = middle[i] * weights[i];
  const auto share = [&](const Window& window) {
    return (MomentsOf(window.intensities, core).variance + kNoiseVariance) /
           (MomentsOf(window.intensities, weights).variance + kNoiseVariance);
  };
  return IntensityCorrelation(ours, theirs, core) * std::min(1.F, std::sqrt(share(theirs) / share(ours)) / kLeftByBlur);
}

// Any edge resembles any other, so none may decide alone: gradients are normalised above a knee, and whitened so that
// all directions count alike.
float GradientCorrelation(const Window& ours, const Window& theirs, const Samples& weights) {
  constexpr float kKneeShare = 0.005F, kNoiseKnee = 0.1F, kDirectionFloor = 0.05F, kTiny = 1e-3F;
  const Moments our = MomentsOf(ours.intensities, weights), their = MomentsOf(theirs.intensities, weights);
  const float our_knee = kKneeShare * our.variance + kNoiseKnee, their_knee = kKneeShare * their.variance + kNoiseKnee;
  // Sums of products of our gradient (x, y) and theirs (u, v).
  float xx = 0, xy = 0, yy = 0, uu = 0, uv = 0, vv = 0, xu = 0, mixed = 0, yv = 0;
#pragma omp simd reduction(+ : xx, xy, yy, uu, uv, vv, xu, mixed, yv)
  for (int i = kFirstInner; i < kLastInner; ++i) {
    float x = ours.Dx(i), y = ours.Dy(i), u = theirs.Dx(i), v = theirs.Dy(i);
    const float our_gain = std::sqrt(weights[i] / (x * x + y * y + our_knee));
    const float their_gain = std::sqrt(weights[i] / (u * u + v * v + their_knee));
    x *= our_gain, y *= our_gain, u *= their_gain, v *= their_gain;
    xx += x * x, xy += x * y, yy += y * y;
    uu += u * u, uv += u * v, vv += v * v;
    xu += x * u, mixed += x * v + y * u, yv += y * v;
  }
  // The inner product under the inverse of our gradients' covariance.
  const float floor = kDirectionFloor * (xx + yy) + kTiny;
  const auto product = [&](float in_x, float in_both, float in_y) {
    return (yy + floor) * in_x - xy * in_both + (xx + floor) * in_y;
  };
  const float cosine = product(xu, mixed, yv) / std::sqrt(product(xx, 2 * xy, yy) * product(uu, 2 * uv, vv) + kTiny);
  static const float whole = MomentsOf(WindowWeights(), WindowWeights()).total;
  return cosine * std::pow(our.total / whole, 0.25F);  // A part of a window matches by chance more easily.
}

float WeakestGradient(const Window& window) {
  const Samples& weights = WindowWeights();
  float total = 0, xx = 0, xy = 0, yy = 0;
  for (int i = kFirstInner; i < kLastInner; ++i) {
    const float across = window.Dx(i), down = window.Dy(i);
    total += weights[i];
    xx += weights[i] * across * across;
    xy += weights[i] * across * down;
    yy += weights[i] * down * down;
  }
  const float least_eigenvalue = (xx + yy) / 2 - std::hypot((xx - yy) / 2, xy);
  return std::sqrt(std::max(least_eigenvalue, 0.F) / total);
}

}  // namespace fovea::localize
