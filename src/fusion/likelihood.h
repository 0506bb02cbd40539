// The likelihood of a frame's gaze under a geometric fusion, and its gradient by the fusion's parameters.
#pragma once

#include <span>
#include <string>

#include <Eigen/Core>

#include "fovea/fusion/fusion.h"
#include "src/fusion/fit.h"

namespace fovea::fusion {

// A fusion as unconstrained parameters: these, each of which a sigmoid takes into its range, and then for each member
// its weight times the sharpening. With no member it is a centre bias.
using Parameters = Eigen::VectorXd;
enum Parameter { kShiftX, kShiftY, kSigmaX, kSigmaY, kFloor, kBlur, kFirstMember };

// A typical centre bias, and no weight on any member.
Parameters StartingParameters(int members);

// As near to the member at `base` alone as the ranges allow.
Parameters ParametersOfMember(int members, size_t base);

// Rounded to four decimals, so that it reads well. If no member counts, all weights are 0.
Fusion ToFusion(const Parameters& parameters, std::span<const std::string> members);

// Not thread-safe.
class Likelihood {
 public:
  explicit Likelihood(Parameters parameters);

  // As Fuse() makes it, but on the frame's own grid and summing to 1. Valid until the next call.
  const Map& Density(const FitFrame& frame);

  // Returns the mean over the frame's gaze of log(density / uniform density), and adds `weight` times its gradient.
  double AddGradient(const FitFrame& frame, double weight, Eigen::VectorXd& gradient);

 private:
  int members() const { return static_cast<int>(parameters_.size()) - kFirstMember; }
  void UseGrid(cv::Size grid);
  void AddCenterGradient(Eigen::VectorXd& gradient) const;
  void AddMemberGradient(const FitFrame& frame, Eigen::VectorXd& gradient);

  Parameters parameters_;
  Fusion shape_;  // Without members.

  // For the latest grid.
  Map center_;
  Map sigmas_across_;
  Map sigmas_down_;
  Map taps_;
  Map tap_derivatives_;  // By the blur.

  // For the latest frame.
  Map sum_;    // Of the weighted logarithms.
  Map peaks_;  // The density before the floor.
  Map density_;
  Map residual_;  // The gradient by the logarithm of `peaks_`, before that is normalised.
  Map filtered_;
};

}  // namespace fovea::fusion
