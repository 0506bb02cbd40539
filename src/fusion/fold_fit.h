#pragma once

#include <optional>
#include <span>
#include <vector>

#include "src/fusion/fit.h"
#include "src/fusion/likelihood.h"
#include "src/fusion/minimizer.h"

namespace fovea::fusion {

struct WeightedFrame {
  const FitFrame* frame;
  double weight;  // Those of an ordinary item sum to 1.
};

// Scores times weights, summed.
struct ScoreSums {
  double weight = 0;
  HeldOutScores sums;

  void Add(const ScoreSums& other);
  HeldOutScores Mean() const;
};

// Fits a centre bias, then a whole fusion from there, and then scores both on the frames that were held out.
class FoldFit {
 public:
  FoldFit(int members, std::vector<WeightedFrame> training, std::vector<WeightedFrame> held_out,
          const FitOptions& options);

  // Processes a few frames. False once all is done.
  bool Advance();

  const Parameters& parameters() const { return minimizer_.best(); }
  bool converged() const { return minimizer_.converged(); }
  const ScoreSums& scores() const { return scores_; }

 private:
  Minimizer MinimizerFrom(const Parameters& start) const;
  std::span<const WeightedFrame> NextSlice(const std::vector<WeightedFrame>& frames);
  bool HasBase() const { return center_ && options_.base; }  // In the current fit.
  Parameters Anchor() const;
  void Evaluate();
  void FinishEvaluation();
  void Score(const Parameters& center);

  int members_;
  std::vector<WeightedFrame> training_;
  std::vector<WeightedFrame> held_out_;
  FitOptions options_;
  Minimizer minimizer_;
  std::optional<Parameters> center_;  // Once it is fitted.
  size_t visited_ = 0;                // Frames of the current pass.
  double weight_ = 0;                 // These three are sums over that pass.
  double cost_ = 0;
  Eigen::VectorXd gradient_;
  ScoreSums scores_;
};

}  // namespace fovea::fusion
