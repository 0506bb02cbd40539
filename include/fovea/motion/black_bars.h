#pragma once

#include "fovea/frame/frame.h"

namespace fovea {

// What is left without the black rows and columns at each side. Empty if all is black.
cv::Rect LitPart(const cv::Mat1b& gray);

// The part of View::k88 that lies inside black bars, or all of it. Bars come in pairs of one width and end in a
// straight edge, which tells them from a night sky.
cv::Rect InsideBlackBars(const Frame& frame);

// The same for one shot, steadily: bars give way at once to anything that appears in them, but must last a while
// before they count.
class BarWatch {
 public:
  // Takes the frames in order, all of one size.
  cv::Rect Inside(const Frame& frame);

 private:
  cv::Rect inside_;
  cv::Rect candidate_;
  double candidate_since_ = 0;
};

}  // namespace fovea
