#pragma once

#include <Eigen/Core>

namespace fovea::fusion {

// BFGS with a backtracking line search. The caller evaluates the cost, so it can spread that work over time: until
// done(), it hands the cost and gradient at trial() to Report().
class Minimizer {
 public:
  // Stops when a step gains less than `tolerance`, and the next is predicted to gain no more.
  Minimizer(const Eigen::VectorXd& start, double tolerance, int max_evaluations);

  const Eigen::VectorXd& trial() const { return trial_; }
  void Report(double cost, const Eigen::VectorXd& gradient);

  bool done() const { return converged_ || evaluations_left_ == 0; }
  bool converged() const { return converged_; }
  const Eigen::VectorXd& best() const { return best_; }

 private:
  void UpdateInverseHessian(const Eigen::VectorXd& step, const Eigen::VectorXd& gradient_change);

  double tolerance_;
  int evaluations_left_;
  bool converged_ = false;
  Eigen::VectorXd trial_;
  Eigen::VectorXd best_;
  double best_cost_;
  Eigen::VectorXd best_gradient_;
  Eigen::MatrixXd inverse_hessian_;
};

}  // namespace fovea::fusion
