#pragma once

#include <optional>
#include <vector>

#include "fovea/gaze/prediction.h"
#include "src/gaze/attention.h"

namespace fovea {

// One eye that watches one shot. It holds still on a peak of the density, follows a peak that moves, and jumps to
// another only when that has been clearly higher for a while. It counts in seconds, so the frame rate does not matter.
class GazeTracker {
 public:
  explicit GazeTracker(cv::Size display_size);

  // `density` came `seconds` after the one before, and has its size.
  Gaze Look(const Map& density, double seconds);

  // For a frame with nothing to look at. The eye stays where it is: at first, at the centre.
  Gaze Hold();

  // The camera has turned, and the scene has moved by this much in the picture. The eye stays on what it saw.
  void Shift(cv::Point2f pixels);

  // How strongly the best place in a box of pixels draws the eye. Only ratios mean anything.
  float AttentionOn(cv::Rect2f box) const;

  // The most likely places to look at, with inhibition of return. None after Hold().
  std::vector<Fixation> Fixations(int count) const;

 private:
  EyeMovement Move(double seconds);
  EyeMovement JumpTo(cv::Point2f place);
  cv::Point2f ToPixels(cv::Point2f place) const;
  cv::Point2f InCells(cv::Point2f pixels) const;

  cv::Size display_size_;
  cv::Size grid_{1, 1};
  Attention attention_;
  cv::Point2f gaze_;  // This and the next two are in cells of the grid.
  cv::Point2f target_;
  cv::Point2f target_velocity_;
  bool following_ = false;
  double seconds_since_jump_ = 0;
  double seconds_outdone_ = 0;
};

}  // namespace fovea
