#include "src/fusion/likelihood.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <opencv2/core.hpp>

#include "src/fusion/operations.h"

namespace fovea::fusion {
namespace {

struct Range {
  double low;
  double high;
  double start;

  double ValueAt(double parameter) const { return low + (high - low) / (1 + std::exp(-parameter)); }
  double ParameterOf(double value) const { return std::log((value - low) / (high - value)); }
  double DerivativeAt(double parameter) const {
    const double value = ValueAt(parameter);
    return (value - low) * (high - value) / (high - low);
  }
};

constexpr Range kShiftRange = {-Fusion::kMaxCenterShift, Fusion::kMaxCenterShift, 0};
constexpr Range kSigmaRange = {Fusion::kMinCenterSigma, Fusion::kMaxCenterSigma, 0.2};
// Some floor always stays, so that no gaze is impossible. A blur below half a cell would not show on the fit's grid.
constexpr std::array<Range, kFirstMember> kRanges = {kShiftRange, kShiftRange,     kSigmaRange,
                                                     kSigmaRange, {0.001, 1, 0.1}, {0.01, Fusion::kMaxBlur, 0.03}};

double Rounded(double value) { return std::round(value * 1e4) / 1e4 + 0.0; }  // Adding 0 turns -0 into 0.

template <typename Round>
Fusion ShapeOf(const Parameters& parameters, Round round) {
  const auto value = [&](Parameter which) { return round(kRanges[which].ValueAt(parameters[which])); };
  return {.geometric_offset = kFitOffset,
          .blur = value(kBlur),
          .center = Fusion::Center{{value(kShiftX), value(kShiftY)}, {value(kSigmaX), value(kSigmaY)}},
          .floor = value(kFloor)};
}

// The derivative of BlurTaps() by the blur.
Map TapDerivatives(const Map& taps, double blur, cv::Size grid) {
  const double sigma = blur * std::max(grid.width, grid.height);
  const int radius = taps.rows / 2;
  Map squares(taps.size());
  for (int i = 0; i < taps.rows; ++i) squares(i) = static_cast<float>(std::pow((i - radius) / sigma, 2));
  return taps.mul(squares - taps.dot(squares), 1 / blur);
}

}  // namespace

Parameters StartingParameters(int members) {
  Parameters parameters = Parameters::Zero(kFirstMember + members);
  for (int i = 0; const Range& range : kRanges) parameters[i++] = range.ParameterOf(range.start);
  return parameters;
}

Parameters ParametersOfMember(int members, size_t base) {
  constexpr std::array<double, kFirstMember> kHarmless = {0, 0, 1, 1, 0.01, 0.0105};
  Parameters parameters = Parameters::Zero(kFirstMember + members);
  for (int i = 0; i < kFirstMember; ++i) parameters[i] = kRanges[i].ParameterOf(kHarmless[i]);
  parameters[kFirstMember + static_cast<int>(base)] = 1;
  return parameters;
}

Fusion ToFusion(const Parameters& parameters, std::span<const std::string> members) {
  Fusion fusion = ShapeOf(parameters, Rounded);
  const double total = parameters.tail(std::ssize(members)).lpNorm<1>();
  fusion.sharpening = std::min(Rounded(total), Fusion::kMaxSharpening);
  for (int i = kFirstMember; const std::string& member : members) {
    fusion.members.push_back({member, fusion.sharpening > 0 ? Rounded(parameters[i++] / total) : 0});
  }
  return fusion;
}

Likelihood::Likelihood(Parameters parameters)
    : parameters_(std::move(parameters)), shape_(ShapeOf(parameters_, std::identity())) {}

void Likelihood::UseGrid(cv::Size grid) {
  if (center_.size() == grid) return;
  const Fusion::Center center = shape_.center.value();
  center_ = CenterWeights(center, grid);
  sigmas_across_ = SigmasFromCenter(grid.width, center.shift.x, center.sigma.x);
  sigmas_down_ = SigmasFromCenter(grid.height, center.shift.y, center.sigma.y);
  taps_ = BlurTaps(shape_.blur, grid);
  tap_derivatives_ = TapDerivatives(taps_, shape_.blur, grid);
}

const Map& Likelihood::Density(const FitFrame& frame) {
  UseGrid(frame.gaze.size());
  if (members() == 0) {
    center_.copyTo(peaks_);
  } else {
    frame.logs[0].convertTo(sum_, CV_32F, parameters_[kFirstMember]);
    for (int i = 1; i < members(); ++i) cv::scaleAdd(frame.logs[i], parameters_[kFirstMember + i], sum_, sum_);
    Filter(sum_, taps_, taps_, peaks_);
    Exponentiate(1, peaks_);
    cv::multiply(peaks_, center_, peaks_);
  }
  peaks_ = ToDensity(peaks_);
  density_ = MixWithUniform(peaks_, shape_.floor);
  return density_;
}

double Likelihood::AddGradient(const FitFrame& frame, double weight, Eigen::VectorXd& gradient) {
  Density(frame);
  const int cells = density_.size().area();
  const float* gaze = frame.gaze[0];
  const float* peaks = peaks_[0];
  const float* density = density_[0];
  const double above_floor = 1 - shape_.floor;

  // Of each cell's gaze, the peaks explain one part and the floor the rest.
  residual_.create(density_.size());
  float* explained = residual_[0];
  double all_explained = 0;
  double log_likelihood = 0;
  for (int i = 0; i < cells; ++i) {
    explained[i] = 0;
    if (gaze[i] == 0) continue;
    log_likelihood += gaze[i] * std::log(static_cast<double>(density[i]) * cells);
    explained[i] = static_cast<float>(gaze[i] * above_floor * peaks[i] / density[i]);
    all_explained += explained[i];
  }
  cv::scaleAdd(peaks_, -all_explained, residual_, residual_);

  Eigen::VectorXd own = Eigen::VectorXd::Zero(parameters_.size());
  own[kFloor] = (1 - all_explained) / shape_.floor - all_explained / above_floor;
  AddCenterGradient(own);
  if (members() > 0) AddMemberGradient(frame, own);
  for (int i = 0; i < kFirstMember; ++i) own[i] *= kRanges[i].DerivativeAt(parameters_[i]);
  gradient += weight * own;
  return log_likelihood;
}

void Likelihood::AddCenterGradient(Eigen::VectorXd& gradient) const {
  const auto add = [&](int summed_axis, const Map& sigmas, double sigma, Parameter by_shift, Parameter by_sigma) {
    Map sums;
    cv::reduce(residual_, sums, summed_axis, cv::REDUCE_SUM);
    for (int i = 0; i < sigmas.cols; ++i) {
      const double slope = sums(i) * sigmas(i) / sigma;
      gradient[by_shift] += slope;
      gradient[by_sigma] += slope * sigmas(i);
    }
  };
  const cv::Point2d sigma = shape_.center.value().sigma;
  add(0, sigmas_across_, sigma.x, kShiftX, kSigmaX);
  add(1, sigmas_down_, sigma.y, kShiftY, kSigmaY);
}

// The blur is its own transpose, so blurring the residual once stands for blurring every member.
void Likelihood::AddMemberGradient(const FitFrame& frame, Eigen::VectorXd& gradient) {
  Filter(residual_, taps_, taps_, filtered_);
  for (int i = 0; i < members(); ++i) gradient[kFirstMember + i] += filtered_.dot(frame.logs[i]);
  Filter(residual_, tap_derivatives_, taps_, filtered_);
  gradient[kBlur] += filtered_.dot(sum_);
  Filter(residual_, taps_, tap_derivatives_, filtered_);
  gradient[kBlur] += filtered_.dot(sum_);
}

}  // namespace fovea::fusion
