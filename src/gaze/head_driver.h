#pragma once

#include <optional>

#include "fovea/frame/frame.h"
#include "src/gaze/decider.h"
#include "src/motion/camera_motion.h"
#include "src/saccade/controller.h"

namespace fovea {

// Turns one stream's gaze decisions into the moves of a pan-tilt head. It aims ahead of a target whose course is known,
// by as long as the head's moves take. Not thread-safe.
class HeadDriver {
 public:
  // With `fixed_camera` no head makes the moves, so each frame gets its own, with the number 0.
  HeadDriver(SaccadeController controller, bool fixed_camera)
      : controller_(std::move(controller)), fixed_camera_(fixed_camera) {}

  const Device& device() const { return controller_.device(); }

  // Takes the frames in order. InvalidArgument if `head` is missing or invalid, or the frame has another shape than the
  // device's view.
  absl::StatusOr<SaccadeDecision> Steer(const GazeDecision& gaze, const Frame& frame,
                                        const std::optional<HeadState>& head);

  // A density favours the picture's centre, where a photographer puts what matters. On a steered head the centre only
  // shows the previous choice, so the head would lock onto that, or drift. This moves the centre bias towards the
  // middle of the head's ranges. The cells must be square, and the result does not sum to 1.
  Map FavourMiddleOfRanges(const Map& density, Motion position) const;

 private:
  HeadState OnPresentClock(HeadState head, double seconds);
  void TimeMove(const HeadState& head);

  SaccadeController controller_;
  bool fixed_camera_;
  std::optional<IssuedMoves> in_flight_;
  double delay_seconds_ = 0;  // From a frame to the end of the move that it caused, the last time.
  std::optional<double> last_seconds_;
  std::optional<double> stale_stop_;  // The head's `stopped_seconds` when the clock last went back.
  double restart_seconds_ = 0;        // What it went back to.
};

// Tells a head's own turns from what happens in front of it. The head says when it may have turned, and the pictures
// how far: encoders run ahead of late frames, and do not show backlash.
class TurnDetector {
 public:
  explicit TurnDetector(double settle_seconds = 0) : settle_seconds_(settle_seconds) {}

  // Takes the frames in order. `earlier` is null at the start of a shot.
  PanTiltMotion Since(const Frame* earlier, const Frame& frame, const std::optional<HeadState>& head);

 private:
  double settle_seconds_;
  std::optional<HeadState> earlier_head_;
};

}  // namespace fovea
