#pragma once

#include <optional>

#include <absl/status/statusor.h>

#include "src/saccade/motor_map.h"

namespace fovea {

// Drives one head with a private copy of a map. Not thread-safe.
class SaccadeController {
 public:
  explicit SaccadeController(MotorMap map) : device_(map.device), learner_(std::move(map)) {}

  // For a client that describes its head. FailedPrecondition unless the head has the map's unit, signs and view. From
  // then on the narrower of each limit and the longer settling time apply.
  absl::Status RestrictTo(const Device& head);

  // An error changes nothing.
  absl::StatusOr<SaccadeDecision> Decide(const Observation& observation);

  // What a settled head at `position` should do. It is not counted as a move, and nothing is learned from it.
  SaccadeDecision Suggest(std::optional<cv::Point2d> target, Motion position) const;

  // Continues the numbering after moves that this controller did not issue, as on a stream that was resumed.
  void ResumeAfterMove(uint32_t last_move);

  // Call when the clock has gone back, since the last move could then seem to end before it began.
  void ClearMoveTime();

  const MotorMap& map() const { return learner_.map(); }
  const Device& device() const { return device_; }

 private:
  Device device_;
  MapLearner learner_;
  IssuedMoves moves_;
  std::optional<Movement> in_flight_;  // The latest move, until a settled frame shows where it ended.
};

}  // namespace fovea
