#pragma once

#include <optional>
#include <vector>

#include "src/trajectory/correction/corrector.h"
#include "src/trajectory/scene/mean_bounce_height.h"

namespace fovea::trajectory {

// One moment of a track, with what became of the ball.
struct TrainingExample {
  struct Target {
    bool known = false;
    std::array<float, 3> miss = {};  // From the head's base to the truth.
    std::array<float, 3> lever = {};
  };

  Features features = {};
  std::array<Target, kHeads> targets;
  std::array<float, 2> heading = {};  // Its cosine and sine.
  double landing_level = 0;           // The truth's coordinate along the upright axis.
  int fold = 0;
  bool altered = false;  // It comes from a damaged copy of the track, so it teaches but does not judge.
};

// Trains a network for each fold on the other folds, and judges and calibrates each head on what was held out.
class CorrectionFit {
 public:
  // With `parent`, its networks are trained further.
  CorrectionFit(std::vector<TrainingExample> lessons, int axes, Facing up, const Vec3& centre,
                const LearnedCorrection* parent, double effort);

  bool done() const { return fold_ == kFolds; }
  void Step();  // Some milliseconds of work.

  struct Result {
    std::optional<LearnedCorrection> correction;  // Unless no head beat the physics.
    // Held-out median errors, by head. Empty where the tracks say too little.
    std::array<std::optional<double>, kHeads> physics_error, corrected_error;
  };
  Result Finish();

 private:
  void Describe();
  void BeginFold();
  void TrainBatch();
  void JudgeFold();
  TrainingExample Varied(const TrainingExample& lesson);
  void ReplaceBySlopes(const TrainingExample& lesson, std::span<float> outputs) const;
  int AxesOfHead(int head) const { return head == kLandingTimeHead ? 1 : axes_; }

  struct Verdicts {
    std::vector<double> physics, corrected, reaches;
  };

  std::vector<TrainingExample> lessons_;
  int axes_;
  Facing up_;
  LearnedCorrection correction_;
  Perceptron network_;
  Dice dice_{1};
  int steps_;
  int fold_ = 0;
  int step_ = 0;
  std::vector<const TrainingExample*> taught_;
  std::vector<TrainingExample> batch_;
  std::vector<float> gradient_, mean_, square_;
  std::array<Verdicts, kHeads> verdicts_;
  std::vector<JudgedLanding> landings_;
};

}  // namespace fovea::trajectory
