// What the analyses find in one frame. Points are pixels of the displayed picture, from the centre of the top-left one.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "fovea/ball/ball.h"
#include "fovea/face/face.h"
#include "fovea/frame/map.h"
#include "fovea/localize/locate.h"
#include "fovea/saccade/device.h"
#include "fovea/text/text.h"

namespace fovea {

struct CropScene;

// Why the analyses started afresh at a frame.
enum class Reset { kNone, kFirstFrame, kCut, kSizeChange, kTimeWentBack };

// The frames that lead from one shot to the next, by their times. Those of a dissolve, a fade, a wipe or a slide belong
// to neither shot. For a hard cut, the first and the last are both the new shot's first frame.
struct ShotChange {
  Timestamp first{};
  Timestamp last{};

  bool operator==(const ShotChange&) const = default;
};

struct Density {
  Map map;                       // The probability that people look at each cell. It sums to 1.
  bool nothing_salient = false;  // The frame is blank, and the map is the centre bias alone.
};

enum class EyeMovement { kHold, kFollow, kJump };

// The gaze point of one simulated viewer, and how the eye moved since the frame before.
struct Gaze {
  cv::Point2f point;
  EyeMovement movement = EyeMovement::kHold;
};

struct Fixation {
  cv::Point2f point;
  float strength = 0;  // From 0 to 1: the density there after inhibition of return, over the first fixation's.
};

// In the order of their precedence.
enum class GazeReason { kRemembered, kBall, kFace, kDensity, kHold };

struct GazeTarget {
  GazeReason reason = GazeReason::kHold;
  int64_t id = 0;  // A point's index, a ball's track or a face's id.

  bool operator==(const GazeTarget&) const = default;
};

// A target's predicted motion, in pixels and seconds.
struct GazeCourse {
  cv::Point2d velocity;
  cv::Point2d acceleration;
  double seconds = 0;

  // How far the target moves in `delay` seconds. It is assumed to stop after `seconds`.
  cv::Point2d ShiftAfter(double delay) const;
};

// The single target to look at, chosen from all that the analyses found.
struct GazeDecision {
  GazeTarget target;
  cv::Point2f point;  // Within the picture.
  double held_seconds = 0;
  bool waiting = false;  // The target is missing, and the point is where it was.
  GazeCourse course;
};

struct LocatedPoint : Match {
  cv::Point2f remembered;  // Where it was when it was memorised.
  std::string label;
};

// The fields of an analysis that did not run are empty.
struct Prediction {
  Timestamp time{};
  bool skipped = false;  // The frame was skipped under load, and only `time` is set.
  cv::Size display_size;
  Reset reset = Reset::kNone;
  // Set with Reset::kCut, which marks a gradual change once, usually in its second half. Later frames set it again
  // whenever they show its extent better, so the last one before the next reset is final.
  std::optional<ShotChange> shot_change;
  uint32_t last_track_id = 0;  // The highest id of a face, a ball or a line of text in this frame.

  // "map"
  std::vector<Density> densities;  // One for each saliency model.

  // "fixations"
  std::optional<Gaze> gaze;
  std::vector<Fixation> fixations;  // The likeliest first.
  std::optional<GazeDecision> decision;
  std::optional<absl::StatusOr<SaccadeDecision>> saccade;  // With a motor map. An error if the head's state is bad.

  // "faces"
  std::vector<TrackedFace> faces;  // The best first.
  std::vector<FiringMap> firing;

  // "balls"
  std::vector<TrackedBall> balls;  // The oldest track first.

  // "text"
  std::vector<TextLine> text;  // At most 256 lines, from the top down.

  // "points"
  std::vector<LocatedPoint> points;  // One for each remembered point, found or not.
  std::vector<Map> distance_images;

  // "crop"
  std::optional<cv::Rect> crop;  // The live crop, which does not look ahead.

  // "crop" and "scene"
  std::shared_ptr<const CropScene> crop_scene;  // What fovea's director needs to know of the frame.
};

}  // namespace fovea
