#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include <absl/status/status.h>

#include "fovea/trajectory/look.h"
#include "src/motion/camera_motion.h"

namespace fovea {

struct BallFinderOptions {
  static constexpr double kMinDiameter = 0.002;
  static constexpr double kMaxDiameter = 0.25;

  // The diameter of the smallest ball, as a share of the picture's longer side. Halving it costs four times as much.
  double smallest = 0.007;

  absl::Status Validate() const;
  Detail detail() const;       // The resolution that the frames must hold.
  int64_t StateBytes() const;  // About the memory that a finder needs for a 16:9 picture.
};

// A ball's centre in stabilised coordinates: the displayed pixels of an earlier frame, free of the camera's motion.
struct BallPosition {
  double seconds = 0;
  cv::Point2d at;
};

// A picture's corrected time from FoundBalls::retimed, or its old time if that has none.
inline double Retimed(double seconds, const std::map<double, double>& retimed) {
  const auto found = retimed.find(seconds);
  return found == retimed.end() ? seconds : found->second;
}

struct FoundBall {
  int64_t track = 0;   // From 1. No two balls of a stream share one.
  bool seen = true;    // If not, the ball is hidden and the centre is where it is expected.
  cv::Point2d centre;  // In displayed pixels of this frame, as is the radius.
  double radius = 0;
  std::optional<BallLook> look;
  std::vector<BallPosition> earlier_positions;  // In a track's first frame: the detections that started it.
};

struct FoundBalls {
  std::vector<FoundBall> balls;   // The oldest track first.
  std::vector<int64_t> ended;     // Tracks that will not come back.
  Similarity to_frame;            // From stabilised coordinates to this frame's.
  bool new_scene = false;         // Stabilised coordinates start again at this frame, and all earlier tracks end.
  bool repeat = false;            // The frame repeats the picture before, so the balls are not new measurements.
  std::optional<double> seconds;  // When the picture was taken: its time stamp, unless pictures are repeated.
  // Old and corrected times of earlier pictures, when the cadence of repeats changes.
  std::map<double, double> retimed;
};

// Detects and tracks the balls of one stream. Its answers depend on the frames and their time stamps alone.
class BallFinder {
 public:
  static constexpr size_t kMaxBalls = 16;

  // The part of the work on a frame that needs no state.
  struct Measured {
    cv::Mat3b bgr;
    cv::Size display_size;
    double seconds = 0;
    std::optional<CameraMotion> camera;  // Nothing at the start of a shot.
    cv::Mat3b thumbnail;                 // For finding repeated pictures.
  };

  explicit BallFinder(const BallFinderOptions& options);  // They must be valid.
  BallFinder(BallFinder&&) noexcept;
  BallFinder& operator=(BallFinder&&) noexcept;
  ~BallFinder();

  Detail detail() const { return options_.detail(); }

  // May run for several frames at once, and beside Update().
  Measured Measure(const FrameWindow& window) const;
  // Takes the frames in order.
  FoundBalls Update(const Measured& measured);

 private:
  class Shot;

  BallFinderOptions options_;
  std::unique_ptr<Shot> shot_;
  int64_t next_track_ = 1;
};

}  // namespace fovea
