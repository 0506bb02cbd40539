#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <opencv2/core/types.hpp>

namespace fovea {

// In the order of their precedence.
enum class GazeReason { kRemembered, kBall, kFace, kDensity, kHold };

struct GazeTarget {
  GazeReason reason = GazeReason::kHold;
  int64_t id = 0;  // A point's index, a ball's track or a face's id.

  bool operator==(const GazeTarget&) const = default;
};

// How a target will move for a while, in pixels and seconds.
struct GazeCourse {
  cv::Point2d velocity;
  cv::Point2d acceleration;
  double seconds = 0;

  // After its `seconds`, it is taken to stop.
  cv::Point2d ShiftAfter(double delay) const;
};

// Something that one frame offers to look at. Points are pixels of the displayed picture.
struct GazeCandidate {
  GazeTarget target;
  cv::Point2f point;
  float pull = 1;  // It takes 1 to draw the gaze, and half of that to keep it.
  GazeCourse course;
};

struct GazeDecision {
  GazeTarget target;
  cv::Point2f point;  // Within the picture.
  double held_seconds = 0;
  bool waiting = false;  // The target is missing, and the point is where it was.
  GazeCourse course;
};

// Picks one target a frame, and stays with it through the misses and near ties that would make a plain ranking flicker.
// It counts in seconds, so the frame rate does not matter.
class GazeDecider {
 public:
  // Before the first frame of each shot. A gaze that must hold keeps its place if the size is the same.
  void StartShot(cv::Size display_size);

  // The camera has turned, and the scene has moved by this much in the picture.
  void Shift(cv::Point2f pixels) { point_ += pixels; }

  // Takes the frames in order. A blank one has no candidate of the density. Of equals, the earlier wins.
  GazeDecision Decide(std::span<const GazeCandidate> candidates, double seconds);

 private:
  const GazeCandidate* Successor(std::span<const GazeCandidate> candidates) const;
  bool YieldsTo(const GazeCandidate& best, const GazeCandidate* own, double seconds);

  cv::Size display_size_;
  GazeTarget target_;
  cv::Point2f point_;
  double chosen_at_ = 0;
  double deserved_at_ = 0;  // When the target last had the pull to keep the gaze.
  std::optional<double> outdone_since_;
};

}  // namespace fovea
