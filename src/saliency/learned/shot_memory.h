#pragma once

#include "src/motion/local_motion.h"
#include "src/saliency/learned/appearance.h"

namespace fovea::saliency {

// What `learned` remembers of a shot: for each cell, running means of its appearance and motion, which travel with
// what is shown there. They run on seconds, so the frame rate does not matter. Immutable.
class ShotMemory {
 public:
  ShotMemory() = default;

  // Starts with the cells of View::k88 that `first` covers, or with no look, `shot_seconds` after the cut.
  ShotMemory(const Appearance* first, cv::Rect cells, double shot_seconds);

  // For other cells about the same centre, as when a subtitle appears in a black bar. New cells have drawn no eye yet.
  ShotMemory Within(cv::Rect cells) const;

  // `seconds` later, with or without a fresh look.
  ShotMemory After(double seconds, const LocalMotion& motion, const Appearance* fresh) const;

  double seconds() const { return seconds_; }  // Since it started.
  Map Logits() const;
  Map Speeds() const;  // From 0 to 1, apart from the camera's motion, over the last half second.

  // In cells: what the pull to the centre takes for the picture. It follows a change of cells gradually.
  cv::Size2f extent() const { return extent_; }

  // The video network's input, padded with zeros to a multiple of its stride.
  cv::Mat Cues() const;

 private:
  using Cell = cv::Vec<float, 12>;

  Map Plane(int trace) const;

  cv::Mat_<Cell> cells_;
  cv::Point corner_;
  cv::Size2f extent_;
  cv::Point2f pan_;  // Cells a second.
  double seconds_ = 0;
  double shot_seconds_ = 0;
};

}  // namespace fovea::saliency
