#pragma once

#include <optional>

#include "src/gaze/analysis.h"
#include "src/gaze/gaze_tracker.h"
#include "src/gaze/head_driver.h"

namespace fovea {

// The gaze point and the fixations on the first density, the decision among all that earlier analyses found, and a
// head's move towards it.
class GazeAnalysis final : public Analysis {
 public:
  // With `only_point`, the decision ignores the remembered points of other indices.
  explicit GazeAnalysis(int fixations, std::optional<size_t> only_point = {}, std::optional<HeadDriver> driver = {})
      : fixations_(fixations), only_point_(only_point), driver_(std::move(driver)) {}

  AnalysisNeeds needs() const override { return {.settle_seconds = driver_ ? driver_->device().settle_seconds : 0}; }
  void Update(FrameWork& work, std::any& own) override;

 private:
  int fixations_;
  std::optional<size_t> only_point_;
  std::optional<HeadDriver> driver_;
  std::optional<GazeTracker> tracker_;
  GazeDecider decider_;
};

}  // namespace fovea
