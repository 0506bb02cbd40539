#include "src/trajectory/train/correction_fit.h"

#include "src/base/checkpoint.h"
#include "src/trajectory/correction/matrix_kernels.h"

namespace fovea::trajectory {
namespace {

constexpr int kBatch = 64;
constexpr double kEpochs = 30;
constexpr double kMostSteps = 18'000;
constexpr double kLearningRate = 0.004;
constexpr double kWeightDecay = 0.3;
constexpr double kPlaceJitter = 0.05;  // Of the places' spread.
constexpr double kInputJitter = 0.1;   // Of each input's.
constexpr double kMirrorChance = 0.3;
constexpr double kLandingWeight = 2;

Vec3 ToVec3(const std::array<float, 3>& values) { return {values[0], values[1], values[2]}; }

// Into the frame of the heading, or with -1 out of it.
Vec3 Turned(const Vec3& vector, const TrainingExample& lesson, int way) {
  const double cosine = lesson.heading[0];
  const double sine = static_cast<double>(lesson.heading[1]) * way;
  return {vector.x * cosine + vector.y * sine, vector.y * cosine - vector.x * sine, vector.z};
}

// What is left of the miss after the answer: along the heading, across it and along z.
Vec3 ErrorOf(const TrainingExample& lesson, int head, const HeadAnswer& answer, int axes) {
  const TrainingExample::Target& target = lesson.targets[head];
  Vec3 error = answer.Apply({{}, ToVec3(target.lever)}) - ToVec3(target.miss);
  for (int axis = axes; axis < 3; ++axis) error[axis] = 0;
  return axes == 1 ? error : Turned(error, lesson, 1);
}

Vec3 InSigmas(const Vec3& error, const Vec3& sigma) {
  return {error.x / sigma.x, error.y / sigma.y, error.z / sigma.z};
}

}  // namespace

CorrectionFit::CorrectionFit(std::vector<TrainingExample> lessons, int axes, Facing up, const Vec3& centre,
                             const LearnedCorrection* parent, double effort)
    : lessons_(std::move(lessons)), axes_(axes), up_(up), network_(FeatureCount(axes), kOutputs, kBatch) {
  const double steps = std::min(kEpochs * static_cast<double>(lessons_.size()) / kBatch, kMostSteps);
  steps_ = std::max(static_cast<int>(steps * effort), 1);
  if (parent != nullptr) correction_ = *parent;
  correction_.centre = centre;
  Describe();
  while (correction_.networks.size() < kFolds) correction_.networks.push_back(network_.FirstWeights(dice_));
  BeginFold();
}

// The units of inputs and outputs, unless a parent has set them, and the range of the inputs.
void CorrectionFit::Describe() {
  const bool fresh = correction_.inputs.empty();
  correction_.inputs.resize(FeatureCount(axes_));
  correction_.heads.resize(kHeads);
  const size_t stride = lessons_.size() / 10'000 + 1;
  for (int i = 0; i < FeatureCount(axes_); ++i) {
    Checkpoint();
    std::vector<double> values;
    for (size_t j = 0; j < lessons_.size(); j += stride) values.push_back(Varied(lessons_[j]).features[i]);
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
    input.sigma = sigma > 1e-9 ? static_cast<float>(sigma) : 1e15F;  // What never varied is not heeded later.
  }
  for (int head = 0; fresh && head < kHeads; ++head) {
    std::vector<double> misses;
    for (const TrainingExample& lesson : lessons_) {
      if (lesson.targets[head].known) misses.push_back(Length(ToVec3(lesson.targets[head].miss)));
    }
    if (!misses.empty()) correction_.heads[head].scale = std::max(Median(misses), 1e-9);
  }
}

void CorrectionFit::BeginFold() {
  taught_.clear();
  for (const TrainingExample& lesson : lessons_) {
    if (lesson.fold != fold_) taught_.push_back(&lesson);
  }
  step_ = 0;
  gradient_.assign(network_.weight_count(), 0);
  mean_ = square_ = gradient_;
}

void CorrectionFit::Step() {
  for (int i = 0; i < 100 && step_ < steps_; ++i) TrainBatch();
  if (step_ < steps_) return;
  JudgeFold();
  if (++fold_ < kFolds) BeginFold();
}

// As another camera might have seen it. The network is told of a mirror, so it can learn what is not symmetric.
TrainingExample CorrectionFit::Varied(const TrainingExample& lesson) {
  TrainingExample varied = lesson;
  for (int axis = 0; axis < axes_; ++axis) {
    const bool mirrored = axis != up_.axis && dice_.Uniform() < kMirrorChance;
    const float factor = mirrored ? -1 : 1;
    const LearnedCorrection::Input& place = correction_.inputs[axis];
    const auto shift = static_cast<float>(kPlaceJitter * (place.most - place.least) / 4 * dice_.Jitter());
    for (int i = 0; i < kVectors; ++i) {
      float& feature = varied.features[i * axes_ + axis];
      feature = feature * factor + (i < kPlaces ? shift : 0);
    }
    if (axis == up_.axis) {
      float& level = varied.features[kVectors * axes_ + kLevelScalar];
      if (level != 0) level += shift * static_cast<float>(up_.sign);
    }
    for (TrainingExample::Target& target : std::span(varied.targets).first(kLandingTimeHead)) {
      target.miss[axis] *= factor;
      target.lever[axis] *= factor;
    }
    if (mirrored && axis < 2) varied.heading[axis] *= -1;
    varied.features[FeatureCount(axes_) - 3 + axis] = mirrored ? 1 : 0;
  }
  return varied;
}

// The answer descends the error's length, which aims at its median. The sigmas follow a Laplace-like likelihood.
void CorrectionFit::ReplaceBySlopes(const TrainingExample& lesson, std::span<float> outputs) const {
  for (int head = 0; head < kHeads; ++head) {
    const double scale = correction_.heads[head].scale;
    const TrainingExample::Target& target = lesson.targets[head];
    const bool needed = target.known || head == kLandingPlaceHead;
    const HeadAnswer answer = needed ? HeadAnswer::From(outputs, head, scale) : HeadAnswer();
    const std::span<float> slopes = outputs.subspan(static_cast<size_t>(head) * kHeadOutputs, kHeadOutputs);
    std::ranges::fill(slopes, 0);
    if (head == kLandingPlaceHead) {
      slopes[kOdds] = static_cast<float>(1 / (1 + std::exp(-answer.odds)) - (target.known ? 1 : 0));
    }
    if (!target.known) continue;

    const int axes = AxesOfHead(head);
    const Vec3 error = ErrorOf(lesson, head, answer, axes);
    const double length = Length(error) / scale;
    const double weight = (head == kLandingPlaceHead ? kLandingWeight : 1) / (1 + length / 2);  // Less for wild ones.
    const Vec3 slope = (axes == 1 ? error : Turned(error, lesson, -1)) * (weight / (scale * (length + 0.05)));
    const Vec3 sigmas = InSigmas(error, answer.sigma);
    const double reach = Length(sigmas) + 1e-6;
    for (int axis = 0; axis < axes; ++axis) {
      constexpr double kSigmaWeight = 0.15;
      slopes[kShift + axis] = static_cast<float>(slope[axis]);
      slopes[kLogSigma + axis] =
          static_cast<float>(kSigmaWeight * std::max(1 - sigmas[axis] * sigmas[axis] / reach, -8.0));
    }
    slopes[kGate] = static_cast<float>(std::clamp(kGateGain * Dot(slope, ToVec3(target.lever)) / scale, -4.0, 4.0));
  }
}

void CorrectionFit::TrainBatch() {
  std::vector<float>& weights = correction_.networks[fold_];
  batch_.clear();
  for (size_t row = 0; row < kBatch; ++row) {
    batch_.push_back(Varied(*taught_[dice_.Below(taught_.size())]));
    Standardize(batch_.back().features, correction_, network_.inputs().subspan(row * correction_.inputs.size()));
  }
  for (float& input : network_.inputs()) input += static_cast<float>(kInputJitter * dice_.Jitter());
  const std::span<float> outputs = network_.Forward(weights);
  for (size_t row = 0; row < kBatch; ++row) ReplaceBySlopes(batch_[row], outputs.subspan(row * kOutputs));
  network_.Backward(weights, gradient_);

  ++step_;
  const double rate = kLearningRate * std::min(step_ / 50.0, 1.0) * (1.01 - static_cast<double>(step_) / steps_);
  const double unbiased = std::sqrt(1 - std::pow(kAdamSquareMemory, step_)) / (1 - std::pow(kAdamMeanMemory, step_));
  ApplyAdam({static_cast<float>(rate * unbiased), static_cast<float>(rate * kWeightDecay)}, gradient_.data(),
            mean_.data(), square_.data(), weights.data(), weights.size());
}

void CorrectionFit::JudgeFold() {
  Perceptron network(FeatureCount(axes_), kOutputs, /*batch=*/1);
  for (const TrainingExample& lesson : lessons_) {
    if (lesson.fold != fold_ || lesson.altered) continue;
    Checkpoint();
    Standardize(lesson.features, correction_, network.inputs());
    const std::span<const float> outputs = network.Forward(correction_.networks[fold_]);
    for (int head = 0; head < kHeads; ++head) {
      if (!lesson.targets[head].known) continue;
      const HeadAnswer answer = HeadAnswer::From(outputs, head, correction_.heads[head].scale);
      const Vec3 error = ErrorOf(lesson, head, answer, AxesOfHead(head));
      verdicts_[head].physics.push_back(Length(ToVec3(lesson.targets[head].miss)));
      verdicts_[head].corrected.push_back(Length(error));
      verdicts_[head].reaches.push_back(Length(InSigmas(error, answer.sigma)));
      if (head == kLandingPlaceHead) landings_.push_back({Turned(error, lesson, -1), lesson.landing_level});
    }
  }
}

CorrectionFit::Result CorrectionFit::Finish() {
  constexpr size_t kLeastVerdicts = 100;
  Result result;
  correction_.mean_bounce_height = {};
  if (landings_.size() >= kLeastVerdicts) correction_.mean_bounce_height = FitMeanBounceHeight(landings_, up_.axis);
  for (size_t i = 0; i < landings_.size(); ++i) {
    auto [error, level] = landings_[i];
    error[up_.axis] += PullTowards(correction_.mean_bounce_height, level + error[up_.axis]);
    verdicts_[kLandingPlaceHead].corrected[i] = Length(error);
  }
  for (int i = 0; i < kHeads; ++i) {
    LearnedCorrection::Head& head = correction_.heads[i];
    head.used = false;
    if (verdicts_[i].physics.size() < kLeastVerdicts) continue;
    result.physics_error[i] = Median(verdicts_[i].physics);
    result.corrected_error[i] = Median(verdicts_[i].corrected);
    head.used = *result.corrected_error[i] < *result.physics_error[i];
    head.reach = std::clamp(Quantile(verdicts_[i].reaches, 0.9), 1e-3, 1e3);
  }
  if (std::ranges::any_of(correction_.heads, &LearnedCorrection::Head::used)) result.correction = correction_;
  return result;
}

}  // namespace fovea::trajectory
