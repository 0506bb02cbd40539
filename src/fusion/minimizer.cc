#include "src/fusion/minimizer.h"

#include <algorithm>
#include <limits>

namespace fovea::fusion {

Minimizer::Minimizer(const Eigen::VectorXd& start, double tolerance, int max_evaluations)
    : tolerance_(tolerance),
      evaluations_left_(max_evaluations),
      trial_(start),
      best_(start),
      best_cost_(std::numeric_limits<double>::infinity()),
      best_gradient_(Eigen::VectorXd::Zero(start.size())),
      inverse_hessian_(Eigen::MatrixXd::Identity(start.size(), start.size())) {}

void Minimizer::Report(double cost, const Eigen::VectorXd& gradient) {
  constexpr double kArmijoShare = 1e-4;
  constexpr double kBackOff = 0.3;
  constexpr double kMaxStep = 1;
  --evaluations_left_;
  const Eigen::VectorXd step = trial_ - best_;
  const double gain = best_cost_ - cost;
  const double predicted_gain = -best_gradient_.dot(step);
  if (const bool improved = gain >= kArmijoShare * predicted_gain; !improved) {  // NaN does not improve.
    trial_ = best_ + kBackOff * step;
    converged_ = predicted_gain < tolerance_;
    return;
  }
  UpdateInverseHessian(step, gradient - best_gradient_);
  best_ = trial_;
  best_cost_ = cost;
  best_gradient_ = gradient;
  const Eigen::VectorXd next = -inverse_hessian_.lazyProduct(gradient);
  converged_ = gain < tolerance_ && -gradient.dot(next) < tolerance_;
  trial_ += next / std::max(1.0, next.norm() / kMaxStep);
}

void Minimizer::UpdateInverseHessian(const Eigen::VectorXd& step, const Eigen::VectorXd& gradient_change) {
  const double curvature = step.dot(gradient_change);
  if (curvature <= 1e-12) return;  // The update would no longer point downhill.
  const Eigen::VectorXd predicted = inverse_hessian_.lazyProduct(gradient_change);
  const Eigen::VectorXd correction =
      ((1 + gradient_change.dot(predicted) / curvature) / 2 * step - predicted) / curvature;
  inverse_hessian_ += correction * step.transpose() + step * correction.transpose();
}

}  // namespace fovea::fusion
