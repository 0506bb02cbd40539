#pragma once

#include "fovea/frame/frame.h"

namespace fovea {

// Finds the hard cuts of one stream, causally. A frame starts a new shot when the one before predicts it poorly, even
// with motion and exposure compensated, and far worse than is usual in this shot.
class CutDetector {
 public:
  // Takes the frames in order, all of one size. False for the first.
  bool StartsShot(const Frame& frame);

 private:
  cv::Mat1b previous_;
  double recent_error_ = 0;
};

}  // namespace fovea
