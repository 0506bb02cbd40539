#include "src/trajectory/adapt/hierarchical_regression.h"

#include <algorithm>

#include <Eigen/Core>
#include <Eigen/LU>

namespace fovea::trajectory {
namespace {

constexpr int kCoefficients = HierarchicalRegression::kSize;
using Column = Eigen::Matrix<double, kCoefficients, 1>;
using Square = Eigen::Matrix<double, kCoefficients, kCoefficients>;

constexpr size_t kMaxSummaries = 32;
constexpr double kKeptPerGroup = 0.95;
// Degrees of freedom: the fewer, the heavier the tails.
constexpr double kCommonFreedom = 1;
constexpr double kDeviationFreedom = 5;
constexpr double kNoiseFreedom = 3;
constexpr double kLeastWeight = 0.01;
constexpr int kRounds = 2;  // For each observation. The next one carries on from there.

Column ColumnOf(const HierarchicalRegression::Vector& vector) { return Column(vector.data()); }

// For a precision times a covariance. Neither is inverted on its own, since either may be singular.
Square Damped(const Square& product) { return (Square::Identity() + product).inverse(); }

// A step of expectation-maximisation for Student's t as a scale mixture of normal distributions.
Column PriorVariances(const Column& scales, const Column& widest, double freedom, const Column& means,
                      const Square& covariance) {
  const Column variances = (freedom * scales.cwiseAbs2() + means.cwiseAbs2() + covariance.diagonal()) / (freedom + 1);
  return variances.cwiseMin(widest.cwiseAbs2());
}

}  // namespace

HierarchicalRegression::HierarchicalRegression(const Scales& scales) : scales_(scales) {
  Column::Map(variances_.data()) = ColumnOf(scales_.common).cwiseAbs2();
}

// The weight that Student's t gives to the part of the residual which no change of the coefficients would remove.
double HierarchicalRegression::Plausibility(std::span<const Equation> equations, const Vector& coefficients) const {
  Square covariance = ColumnOf(scales_.widest).cwiseAbs2().asDiagonal();
  Column mean = ColumnOf(coefficients);
  double squares = 0;
  for (const Equation& equation : equations) {
    const Column slopes = ColumnOf(equation.slopes);
    const Column with_value = covariance * slopes;
    const double variance = 1 + slopes.dot(with_value);
    const double residual = equation.value - slopes.dot(mean);
    squares += residual * residual / variance;
    mean += with_value * (residual / variance);
    covariance -= with_value * with_value.transpose() / variance;
  }
  return std::min((kNoiseFreedom + static_cast<double>(equations.size())) / (kNoiseFreedom + squares), 1.0);
}

void HierarchicalRegression::Add(std::span<const Equation> equations, double weight, Group& group) {
  weight *= Plausibility(equations, Of(group));
  if (!(weight > kLeastWeight)) return;
  if (group.number == 0) {
    group.number = ++groups_;
    Column::Map(group.variances.data()) = ColumnOf(scales_.deviation).cwiseAbs2();
  }
  for (const Equation& equation : equations) {
    const Column slopes = ColumnOf(equation.slopes);
    Square::Map(group.evidence.precision.data()) += weight * slopes * slopes.transpose();
    Column::Map(group.evidence.weighted_mean.data()) += weight * equation.value * slopes;
    group.equations += weight;
    group.squares += weight * equation.value * equation.value;
  }
  Solve(group);
}

// Above 1 for a group whose equations contradict each other, or fit only with implausible coefficients.
double HierarchicalRegression::NoiseVariance(const Group& group) const {
  const Square widest = ColumnOf(scales_.widest).cwiseAbs2().asDiagonal();
  const Column weighted_mean = ColumnOf(group.evidence.weighted_mean);
  const Column fit = widest * (Damped(Square(group.evidence.precision.data()) * widest) * weighted_mean);
  return std::max((kNoiseFreedom + group.squares - fit.dot(weighted_mean)) / (kNoiseFreedom + group.equations), 1.0);
}

void HierarchicalRegression::Solve(Group& group) {
  std::erase_if(summaries_, [&](const Summary& summary) { return summary.group == group.number; });
  if (summaries_.size() == kMaxSummaries) summaries_.pop_front();
  Square others_precision = Square::Zero();
  Column others_mean = Column::Zero();
  for (const Summary& summary : summaries_) {
    others_precision = kKeptPerGroup * (others_precision + Square(summary.evidence.precision.data()));
    others_mean = kKeptPerGroup * (others_mean + ColumnOf(summary.evidence.weighted_mean));
  }

  const double noise = NoiseVariance(group);
  const Square precision = Square(group.evidence.precision.data()) / noise;
  const Column weighted_mean = ColumnOf(group.evidence.weighted_mean) / noise;
  auto common_variances = Column::Map(variances_.data());
  auto own_variances = Column::Map(group.variances.data());
  for (int round = 0; round < kRounds; ++round) {
    // The common coefficients as the other groups have them, and then this group's pull on them and on its deviation.
    const Square prior = common_variances.asDiagonal();
    const Square own = own_variances.asDiagonal();
    const Square covariance = prior * Damped(others_precision * prior);
    const Column mean = covariance * others_mean;
    const Square damping = Damped(precision * (covariance + own));
    const Column pull = damping * (weighted_mean - precision * mean);
    const Square gain = damping * precision;
    const Column common = mean + covariance * pull;
    const Column deviation = own * pull;
    Column::Map(common_.data()) = common;
    Column::Map(group.coefficients.data()) = common + deviation;
    common_variances = PriorVariances(ColumnOf(scales_.common), ColumnOf(scales_.widest), kCommonFreedom, common,
                                      covariance - covariance * gain * covariance);
    own_variances = PriorVariances(ColumnOf(scales_.deviation), ColumnOf(scales_.widest), kDeviationFreedom, deviation,
                                   own - own * gain * own);
  }

  const Square damping = Damped(precision * Square(own_variances.asDiagonal()));
  Evidence& summary = summaries_.emplace_back(Summary{group.number}).evidence;
  Square::Map(summary.precision.data()) = damping * precision;
  Column::Map(summary.weighted_mean.data()) = damping * weighted_mean;
}

}  // namespace fovea::trajectory
