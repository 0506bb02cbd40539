#pragma once

#include <deque>

#include "client/head/camera.h"
#include "client/head/motors.h"
#include "fovea/client/saccades.h"

namespace fovea {

// A head that looks at a picture, on a clock of its own that runs only while a caller waits. It turns at 300 degrees a
// second, and takes 30 frames a second, each of which arrives late.
class SimulatedHead : public Robot {
 public:
  static constexpr double kFrameSeconds = 1.0 / 30;

  // The options must be valid.
  SimulatedHead(const HeadOptions& options, const cv::Mat3b& picture, uint64_t seed);

  // A move waits for the one before.
  absl::Status Start(uint32_t number, Motion by) override;
  absl::StatusOr<HeadState> AwaitStop() override;
  // Frames that have already arrived are gone.
  absl::StatusOr<TimedPicture> FrameFrom(double seconds) override;

  // For a caller that sets the frames' times: waits until the frame captured at `seconds` arrives.
  cv::Mat3b CaptureInColor(double seconds);

  // As of now, without waiting: a move that is under way is not yet counted.
  HeadState state() const { return now_ >= after_.stopped_seconds ? after_ : before_; }
  double now() const { return now_; }

  // For a new stream, whose moves count from 1 again.
  void ForgetMoves() { before_.last_move = after_.last_move = 0; }

  // The simulator's ground truth, which is only for evaluation and drawing.
  const HeadOptions& options() const { return options_; }
  Camera& camera() { return camera_; }
  Motors& motors() { return motors_; }
  Pose PoseAt(double seconds) const;
  const std::deque<Pose>& latest_stops() const { return stops_; }

 private:
  struct Turn {
    double start_seconds, end_seconds;
    Pose from, to;
  };

  HeadOptions options_;
  Camera camera_;
  Motors motors_;
  cv::RNG random_;
  double now_ = 0;
  int64_t next_frame_ = 0;
  HeadState before_, after_;  // The states around the latest move.
  std::deque<Turn> turns_;    // Those that a delayed frame may still show.
  std::deque<Pose> stops_ = {{}};
};

}  // namespace fovea
