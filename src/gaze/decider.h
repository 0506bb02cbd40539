#pragma once

#include <optional>
#include <span>

#include "fovea/gaze/prediction.h"

namespace fovea {

// Something that one frame offers to look at. Points are pixels of the displayed picture.
struct GazeCandidate {
  GazeTarget target;
  cv::Point2f point;
  float priority = 1;  // A target is selected at 1, and stays selected down to half of that.
  GazeCourse course;
};

// Picks one target for each frame, with hysteresis, since misses and near ties would make a plain ranking flicker. It
// counts in seconds, so the frame rate does not matter.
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
  double qualified_at_ = 0;  // When the target last had the priority to keep the gaze.
  std::optional<double> outdone_since_;
};

}  // namespace fovea
