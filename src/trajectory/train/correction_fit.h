#pragma once

#include <optional>
#include <span>
#include <vector>

#include "src/trajectory/correction/corrector.h"
#include "src/trajectory/model.h"

namespace fovea::trajectory {

// The forecast of a bounce point on a held-out track.
struct LandingError {
  Vec3 error;    // The forecast minus the truth.
  double level;  // The truth's coordinate along the upright axis.
};

// Chooses the shrinkage that minimises these errors. There must be at least one.
LearnedCorrection::MeanBounceHeight FitMeanBounceHeight(std::span<const LandingError> landings, int up_axis);

// The features at one sample of a track, and where the ball went afterwards.
struct TrainingExample {
  struct Target {
    bool known = false;
    std::array<float, 3> residual = {};  // The truth minus the head's base.
    std::array<float, 3> alternative = {};
  };

  Features features = {};
  std::array<Target, kHeads> targets;
  std::array<float, 2> heading = {};  // Its cosine and sine.
  double landing_level = 0;           // The true bounce's coordinate along the up axis.
  int fold = 0;
  bool degraded = false;  // From a degraded copy of the track: used for training, but not for validation.
};

// Cross-validation: trains a network for each fold on the other folds, and evaluates and calibrates each head on the
// held-out examples.
class CorrectionFit {
 public:
  // With `parent`, its networks are trained further.
  CorrectionFit(std::vector<TrainingExample> examples, int axes, Facing up, const Vec3& centre,
                const LearnedCorrection* parent, double effort);

  bool done() const { return fold_ == kFolds; }
  void Step();  // Some milliseconds of work.

  struct Result {
    std::optional<LearnedCorrection> correction;  // Unset if no head beat the physical model.
    // Held-out median errors, by head. Empty where there are too few examples.
    std::array<std::optional<double>, kHeads> physics_error, corrected_error;
  };
  Result Finish();

 private:
  void FitScales();
  void BeginFold();
  void TrainBatch();
  void EvaluateFold();
  TrainingExample Augment(const TrainingExample& example);
  void ReplaceByGradients(const TrainingExample& example, std::span<float> outputs) const;
  int AxesOfHead(int head) const { return head == kLandingTimeHead ? 1 : axes_; }

  struct HeldOutErrors {
    std::vector<double> physics, corrected, in_sigmas;
  };

  std::vector<TrainingExample> examples_;
  int axes_;
  Facing up_;
  LearnedCorrection correction_;
  Perceptron network_;
  Rng rng_{1};
  int steps_;
  int fold_ = 0;
  int step_ = 0;
  std::vector<const TrainingExample*> training_set_;
  std::vector<TrainingExample> batch_;
  std::vector<float> gradient_, mean_, square_;
  std::array<HeldOutErrors, kHeads> held_out_;
  std::vector<LandingError> landings_;
};

}  // namespace fovea::trajectory
