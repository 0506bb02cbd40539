// A pan-tilt head, as far as fovea needs to know it. Nothing here describes the lens or the motors' gains.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include <absl/status/statusor.h>
#include <opencv2/core/types.hpp>

namespace fovea {

// Pan and tilt, in the device's unit and signs: a relative move, or a position.
using Motion = cv::Vec2d;
inline constexpr int kPan = 0;
inline constexpr int kTilt = 1;
inline constexpr std::array kJointNames = {"pan", "tilt"};

// A position in the view: right of and below its centre, in halves of its width.
using Offset = cv::Vec2d;

// 1/32 of the view's width.
inline constexpr double kFoveaRadius = 1.0 / 16;
inline bool InFovea(Offset offset) { return cv::norm(offset) <= kFoveaRadius; }

enum class MotorUnit { kDegrees, kRadians, kSteps };

struct Joint {
  bool reversed = false;  // Positive is left or down, rather than right or up.
  double min = 0;
  double max = 0;
  double max_step = 0;  // The largest move, either way.
};

// What the head reports with each frame.
struct HeadState {
  Motion position;
  uint32_t last_move = 0;      // The number of the last move that it has finished.
  double stopped_seconds = 0;  // When it finished that, on the frames' clock.
  bool moving = false;
};

// What one frame showed.
struct Observation {
  double seconds = 0;                 // When it was captured.
  std::optional<cv::Point2d> target;  // In pixels. Nothing if it is lost.
  HeadState head;
  bool is_landing = false;  // The target is the point that the last move aimed at, and has not itself moved.
};

// The moves that a stream has issued.
struct IssuedMoves {
  uint32_t count = 0;
  double seconds = 0;  // When the frame that caused the latest was captured.

  // Returns the new move's number.
  uint32_t Add(double frame_seconds) {
    seconds = frame_seconds;
    return ++count;
  }
};

// InvalidArgument unless it is finite.
absl::Status CheckPosition(Motion position);

// A target in the view of a head.
struct ViewTarget {
  Offset offset;
  double posture = 0;  // The tilt, from -1 to 1 between its limits. A tilted head must pan further for the same target.
};

struct Device {
  MotorUnit unit = MotorUnit::kDegrees;
  std::array<Joint, 2> joints;
  cv::Size view;              // The camera's picture as displayed, in pixels.
  double settle_seconds = 0;  // How long the picture shakes after the head has stopped.

  // The other methods need a valid device.
  absl::Status Validate() const;

  // As much of a move as the limits allow. A joint that is past a limit may only move back.
  Motion Limit(Motion move, Motion position) const;

  // Whether a joint is at a limit, which may have cut its last move short.
  bool AtLimit(Motion position) const;

  // From -1 to 1 between each joint's limits.
  cv::Vec2d Posture(Motion position) const;

  // Whether a frame captured at `seconds` shows the head at rest after the latest of `moves`. InvalidArgument if `head`
  // is inconsistent with them.
  absl::StatusOr<bool> HasSettled(const HeadState& head, const IssuedMoves& moves, double seconds) const;

  Offset Corner() const { return {1, 1 / view.aspectRatio()}; }
  Offset OffsetOf(cv::Point2d pixel) const;
  cv::Point2d PixelOf(Offset offset) const;
  ViewTarget TargetAt(cv::Point2d pixel, Motion position) const { return {OffsetOf(pixel), Posture(position)[kTilt]}; }

  // InvalidArgument unless the pixel is in the view.
  absl::Status CheckInView(cv::Point2d pixel) const;
};

// What the motor map learned from seeing where a move landed.
enum class LearningOutcome {
  kLearned,
  kRejected,       // The landing is too far from what the map expects: probably a false match.
  kMotorsChanged,  // Recent landings agree that the motors' gains have changed, and the map was rescaled.
};

// Why the head is not to move.
enum class Hold { kLost, kUnsettled, kCentred, kAtLimit };

struct SaccadeDecision {
  std::optional<Hold> hold;  // If set, the move is zero.
  Motion move;
  uint32_t number = 0;                      // Of the move, from 1.
  std::optional<LearningOutcome> learning;  // Set if the observation was the landing of a move.
};

// What a map learns from: a command, and where one point of the scene was seen before and after it.
struct Movement {
  ViewTarget before;
  Motion command;
  ViewTarget after;
};

}  // namespace fovea
