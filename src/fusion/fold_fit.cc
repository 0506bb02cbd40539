#include "src/fusion/fold_fit.h"

#include <algorithm>
#include <numbers>
#include <utility>

#include <opencv2/core.hpp>

namespace fovea::fusion {
namespace {

using std::numbers::ln2;

double MeanLog2(const Map& density, const Map& gaze) {
  Map logs;
  cv::log(density, logs);
  return logs.dot(gaze) / ln2;
}

// The normalised scanpath saliency, for gaze that is counted by cell.
double Nss(const Map& density, const Map& gaze) {
  const Map unit = UnitRange(density);
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(unit, mean, deviation);
  return deviation[0] > 0 ? (unit.dot(gaze) - mean[0]) / deviation[0] : 0;
}

}  // namespace

void ScoreSums::Add(const ScoreSums& other) {
  weight += other.weight;
  sums.frames += other.sums.frames;
  sums.gain_bits += other.sums.gain_bits;
  sums.nss += other.sums.nss;
  sums.center_nss += other.sums.center_nss;
}

HeldOutScores ScoreSums::Mean() const {
  if (sums.frames == 0) return {};
  return {sums.frames, sums.gain_bits / weight, sums.nss / weight, sums.center_nss / weight};
}

FoldFit::FoldFit(int members, std::vector<WeightedFrame> training, std::vector<WeightedFrame> held_out,
                 const FitOptions& options)
    : members_(members),
      training_(std::move(training)),
      held_out_(std::move(held_out)),
      options_(options),
      minimizer_(MinimizerFrom(StartingParameters(0))) {}

Minimizer FoldFit::MinimizerFrom(const Parameters& start) const {
  return {start, options_.tolerance_bits * ln2, options_.max_evaluations};
}

bool FoldFit::Advance() {
  if (!minimizer_.done()) {
    Evaluate();
    return true;
  }
  if (!center_) {
    center_ = minimizer_.best();
    Parameters start = Anchor();
    if (!HasBase()) start.head(kFirstMember) = *center_;
    minimizer_ = MinimizerFrom(start);
    return true;
  }
  Score(*center_);
  return visited_ < held_out_.size();
}

std::span<const WeightedFrame> FoldFit::NextSlice(const std::vector<WeightedFrame>& frames) {
  constexpr size_t kFramesInSlice = 32;
  const size_t count = std::min(kFramesInSlice, frames.size() - visited_);
  return std::span(frames).subspan(std::exchange(visited_, visited_ + count), count);
}

void FoldFit::Evaluate() {
  if (visited_ == 0) {
    weight_ = cost_ = 0;
    gradient_.setZero(minimizer_.trial().size());
  }
  Likelihood likelihood(minimizer_.trial());
  for (const auto [frame, weight] : NextSlice(training_)) {
    cost_ -= weight * likelihood.AddGradient(*frame, -weight, gradient_);
    weight_ += weight;
  }
  if (visited_ == training_.size()) FinishEvaluation();
}

Parameters FoldFit::Anchor() const {
  if (HasBase()) return ParametersOfMember(members_, options_.base.value());
  return StartingParameters(center_ ? members_ : 0);
}

// Adds the L2 penalty towards the anchor. Its share fades as items are added.
void FoldFit::FinishEvaluation() {
  constexpr double kShapeShrinkage = 0.01;  // Only enough that a handful of gaze points cannot drive it to a bound.
  const Eigen::VectorXd away = minimizer_.trial() - Anchor();
  Eigen::VectorXd penalty = options_.shrinkage * ln2 * away;
  // A base has a centre bias of its own, which a few items must not distort. The floor and the blur stay free.
  for (int i = HasBase() ? kFloor : kShiftX; i < kFirstMember; ++i) penalty[i] = kShapeShrinkage * ln2 * away[i];
  minimizer_.Report((cost_ + penalty.dot(away)) / weight_, (gradient_ + 2 * penalty) / weight_);
  visited_ = 0;
}

void FoldFit::Score(const Parameters& center) {
  Likelihood fusion(parameters());
  Likelihood prior(center);
  for (const auto [frame, weight] : NextSlice(held_out_)) {
    const Map& fused = fusion.Density(*frame);
    const Map& centred = prior.Density(*frame);
    const double gain = MeanLog2(fused, frame->gaze) - MeanLog2(centred, frame->gaze);
    scores_.Add({weight, {1, weight * gain, weight * Nss(fused, frame->gaze), weight * Nss(centred, frame->gaze)}});
  }
}

}  // namespace fovea::fusion
