#include "src/trajectory/train/correction_fit.h"

#include <tuple>

#include "src/base/checkpoint.h"
#include "src/trajectory/correction/matrix_kernels.h"
#include "src/trajectory/statistics.h"

namespace fovea::trajectory {
namespace {

constexpr int kBatch = 64;
constexpr double kEpochs = 30;
constexpr double kMaxSteps = 18'000;
constexpr double kLearningRate = 0.004;
constexpr double kWeightDecay = 0.3;
constexpr double kPositionJitter = 0.05;  // A fraction of the positions' spread.
constexpr double kInputJitter = 0.1;      // In each input's standard deviations.
constexpr double kMirrorChance = 0.3;
constexpr double kLandingWeight = 2;

Vec3 ToVec3(const std::array<float, 3>& values) { return {values[0], values[1], values[2]}; }

// Rotates into the frame of the heading or, with a `way` of -1, out of it.
Vec3 Rotate(const Vec3& vector, const TrainingExample& example, int way) {
  const double cosine = example.heading[0];
  const double sine = static_cast<double>(example.heading[1]) * way;
  return {vector.x * cosine + vector.y * sine, vector.y * cosine - vector.x * sine, vector.z};
}

// The error that is left after the correction: along the heading, across it and along z.
Vec3 ErrorOf(const TrainingExample& example, int head, const HeadPrediction& prediction, int axes) {
  const TrainingExample::Target& target = example.targets[head];
  Vec3 error = prediction.Apply({{}, ToVec3(target.alternative)}) - ToVec3(target.residual);
  for (int axis = axes; axis < 3; ++axis) error[axis] = 0;
  return axes == 1 ? error : Rotate(error, example, 1);
}

Vec3 InSigmas(const Vec3& error, const Vec3& sigma) {
  return {error.x / sigma.x, error.y / sigma.y, error.z / sigma.z};
}

}  // namespace

LearnedCorrection::MeanBounceHeight FitMeanBounceHeight(std::span<const LandingError> landings, int up_axis) {
  std::vector<double> levels;
  std::vector<double> errors;
  for (const LandingError& landing : landings) {
    levels.push_back(landing.level);
    errors.push_back(std::abs(landing.error[up_axis]));
  }
  LearnedCorrection::MeanBounceHeight prior{.level = Median(levels), .range = 2 * Quantile(errors, 0.95)};
  LearnedCorrection::MeanBounceHeight best = prior;
  const double slight = Median(errors) / 2 + 1e-12;  // Keeps errors near 0 from dominating the logarithms.
  double least = INFINITY;
  constexpr int kPulls = 10;
  for (int i = 0; i <= kPulls; ++i) {
    prior.pull = static_cast<double>(i) / kPulls;
    double cost = 0;
    for (LandingError landing : landings) {
      landing.error[up_axis] += prior.Shift(landing.level + landing.error[up_axis]);
      cost += std::log(Length(landing.error) + slight);
    }
    if (cost < least) std::tie(best, least) = std::pair(prior, cost);
  }
  return best;
}

CorrectionFit::CorrectionFit(std::vector<TrainingExample> examples, int axes, Facing up, const Vec3& centre,
                             const LearnedCorrection* parent, double effort)
    : examples_(std::move(examples)), axes_(axes), up_(up), network_(FeatureCount(axes), kOutputs, kBatch) {
  const double steps = std::min(kEpochs * static_cast<double>(examples_.size()) / kBatch, kMaxSteps);
  steps_ = std::max(static_cast<int>(steps * effort), 1);
  if (parent != nullptr) correction_ = *parent;
  correction_.centre = centre;
  FitScales();
  while (correction_.networks.size() < kFolds) correction_.networks.push_back(network_.InitialWeights(rng_));
  BeginFold();
}

// Finds the range of the inputs and, unless a parent has set them, the scales of inputs and outputs.
void CorrectionFit::FitScales() {
  const bool fresh = correction_.inputs.empty();
  correction_.inputs.resize(FeatureCount(axes_));
  correction_.heads.resize(kHeads);
  const size_t stride = examples_.size() / 10'000 + 1;
  for (int i = 0; i < FeatureCount(axes_); ++i) {
    Checkpoint();
    std::vector<double> values;
    for (size_t j = 0; j < examples_.size(); j += stride) values.push_back(Augment(examples_[j]).features[i]);
    const double least = Quantile(values, 0.005);
    const double most = Quantile(values, 0.995);
    LearnedCorrection::Input& input = correction_.inputs[i];
    input.least = fresh ? static_cast<float>(least) : std::min(input.least, static_cast<float>(least));
    input.most = fresh ? static_cast<float>(most) : std::max(input.most, static_cast<float>(most));
    if (!fresh) continue;
    double sum = 0;
    double squares = 0;
    for (const double value : values) sum += std::clamp(value, least, most);
    const double mean = sum / static_cast<double>(values.size());
    for (const double value : values) squares += std::pow(std::clamp(value, least, most) - mean, 2);
    const double sigma = std::sqrt(squares / static_cast<double>(values.size()));
    input.mean = static_cast<float>(mean);
    input.sigma = sigma > 1e-9 ? static_cast<float>(sigma) : 1e15F;  // Mutes an input that never varied.
  }
  for (int head = 0; fresh && head < kHeads; ++head) {
    std::vector<double> residuals;
    for (const TrainingExample& example : examples_) {
      if (example.targets[head].known) residuals.push_back(Length(ToVec3(example.targets[head].residual)));
    }
    if (!residuals.empty()) correction_.heads[head].scale = std::max(Median(residuals), 1e-9);
  }
}

void CorrectionFit::BeginFold() {
  training_set_.clear();
  for (const TrainingExample& example : examples_) {
    if (example.fold != fold_) training_set_.push_back(&example);
  }
  step_ = 0;
  gradient_.assign(network_.weight_count(), 0);
  mean_ = square_ = gradient_;
}

void CorrectionFit::Step() {
  for (int i = 0; i < 100 && step_ < steps_; ++i) TrainBatch();
  if (step_ < steps_) return;
  EvaluateFold();
  if (++fold_ < kFolds) BeginFold();
}

// Mirrors and shifts an example at random. The network is told of a mirror, so it can learn what is not symmetric.
TrainingExample CorrectionFit::Augment(const TrainingExample& example) {
  TrainingExample augmented = example;
  for (int axis = 0; axis < axes_; ++axis) {
    const bool mirrored = axis != up_.axis && rng_.Uniform() < kMirrorChance;
    const float factor = mirrored ? -1 : 1;
    const LearnedCorrection::Input& place = correction_.inputs[axis];
    const auto shift = static_cast<float>(kPositionJitter * (place.most - place.least) / 4 * rng_.Jitter());
    for (int i = 0; i < kVectors; ++i) {
      float& feature = augmented.features[i * axes_ + axis];
      feature = feature * factor + (i < kPositions ? shift : 0);
    }
    if (axis == up_.axis) {
      float& level = augmented.features[kVectors * axes_ + kLevelScalar];
      if (level != 0) level += shift * static_cast<float>(up_.sign);
    }
    for (TrainingExample::Target& target : std::span(augmented.targets).first(kLandingTimeHead)) {
      target.residual[axis] *= factor;
      target.alternative[axis] *= factor;
    }
    if (mirrored && axis < 2) augmented.heading[axis] *= -1;
    augmented.features[FeatureCount(axes_) - 3 + axis] = mirrored ? 1 : 0;
  }
  return augmented;
}

// The loss is the error's length, which aims at the median. The sigmas follow a Laplace-like likelihood.
void CorrectionFit::ReplaceByGradients(const TrainingExample& example, std::span<float> outputs) const {
  for (int head = 0; head < kHeads; ++head) {
    const double scale = correction_.heads[head].scale;
    const TrainingExample::Target& target = example.targets[head];
    const bool needed = target.known || head == kLandingPositionHead;
    const HeadPrediction prediction = needed ? HeadPrediction::From(outputs, head, scale) : HeadPrediction();
    const std::span<float> gradients = outputs.subspan(static_cast<size_t>(head) * kHeadOutputs, kHeadOutputs);
    std::ranges::fill(gradients, 0);
    if (head == kLandingPositionHead) {
      gradients[kOdds] = static_cast<float>(1 / (1 + std::exp(-prediction.odds)) - (target.known ? 1 : 0));
    }
    if (!target.known) continue;

    const int axes = AxesOfHead(head);
    const Vec3 error = ErrorOf(example, head, prediction, axes);
    const double length = Length(error) / scale;
    const double weight = (head == kLandingPositionHead ? kLandingWeight : 1) / (1 + length / 2);  // Less for outliers.
    const Vec3 gradient = (axes == 1 ? error : Rotate(error, example, -1)) * (weight / (scale * (length + 0.05)));
    const Vec3 sigmas = InSigmas(error, prediction.sigma);
    const double reach = Length(sigmas) + 1e-6;
    for (int axis = 0; axis < axes; ++axis) {
      constexpr double kSigmaWeight = 0.15;
      gradients[kShift + axis] = static_cast<float>(gradient[axis]);
      gradients[kLogSigma + axis] =
          static_cast<float>(kSigmaWeight * std::max(1 - sigmas[axis] * sigmas[axis] / reach, -8.0));
    }
    gradients[kGate] =
        static_cast<float>(std::clamp(kGateGain * Dot(gradient, ToVec3(target.alternative)) / scale, -4.0, 4.0));
  }
}

void CorrectionFit::TrainBatch() {
  std::vector<float>& weights = correction_.networks[fold_];
  batch_.clear();
  for (size_t row = 0; row < kBatch; ++row) {
    batch_.push_back(Augment(*training_set_[rng_.Below(training_set_.size())]));
    Standardize(batch_.back().features, correction_, network_.inputs().subspan(row * correction_.inputs.size()));
  }
  for (float& input : network_.inputs()) input += static_cast<float>(kInputJitter * rng_.Jitter());
  const std::span<float> outputs = network_.Forward(weights);
  for (size_t row = 0; row < kBatch; ++row) ReplaceByGradients(batch_[row], outputs.subspan(row * kOutputs));
  network_.Backward(weights, gradient_);

  ++step_;
  const double rate = kLearningRate * std::min(step_ / 50.0, 1.0) * (1.01 - static_cast<double>(step_) / steps_);
  const double unbiased = std::sqrt(1 - std::pow(kAdamBeta2, step_)) / (1 - std::pow(kAdamBeta1, step_));
  ApplyAdam({static_cast<float>(rate * unbiased), static_cast<float>(rate * kWeightDecay)}, gradient_.data(),
            mean_.data(), square_.data(), weights.data(), weights.size());
}

void CorrectionFit::EvaluateFold() {
  Perceptron network(FeatureCount(axes_), kOutputs, /*batch=*/1);
  for (const TrainingExample& example : examples_) {
    if (example.fold != fold_ || example.degraded) continue;
    Checkpoint();
    Standardize(example.features, correction_, network.inputs());
    const std::span<const float> outputs = network.Forward(correction_.networks[fold_]);
    for (int head = 0; head < kHeads; ++head) {
      if (!example.targets[head].known) continue;
      const HeadPrediction prediction = HeadPrediction::From(outputs, head, correction_.heads[head].scale);
      const Vec3 error = ErrorOf(example, head, prediction, AxesOfHead(head));
      held_out_[head].physics.push_back(Length(ToVec3(example.targets[head].residual)));
      held_out_[head].corrected.push_back(Length(error));
      held_out_[head].in_sigmas.push_back(Length(InSigmas(error, prediction.sigma)));
      if (head == kLandingPositionHead) landings_.push_back({Rotate(error, example, -1), example.landing_level});
    }
  }
}

CorrectionFit::Result CorrectionFit::Finish() {
  constexpr size_t kMinHeldOut = 100;
  Result result;
  correction_.mean_bounce_height = {};
  if (landings_.size() >= kMinHeldOut) correction_.mean_bounce_height = FitMeanBounceHeight(landings_, up_.axis);
  for (size_t i = 0; i < landings_.size(); ++i) {
    auto [error, level] = landings_[i];
    error[up_.axis] += correction_.mean_bounce_height.Shift(level + error[up_.axis]);
    held_out_[kLandingPositionHead].corrected[i] = Length(error);
  }
  for (int i = 0; i < kHeads; ++i) {
    LearnedCorrection::Head& head = correction_.heads[i];
    head.used = false;
    if (held_out_[i].physics.size() < kMinHeldOut) continue;
    result.physics_error[i] = Median(held_out_[i].physics);
    result.corrected_error[i] = Median(held_out_[i].corrected);
    head.used = *result.corrected_error[i] < *result.physics_error[i];
    head.reach = std::clamp(Quantile(held_out_[i].in_sigmas, 0.9), 1e-3, 1e3);
  }
  if (std::ranges::any_of(correction_.heads, &LearnedCorrection::Head::used)) result.correction = correction_;
  return result;
}

}  // namespace fovea::trajectory
