#pragma once

#include <optional>

#include "fovea/frame/frame.h"

namespace fovea {

// The bounding box of the pixels that are not black. Empty if all is black.
cv::Rect LitPart(const cv::Mat1b& gray);

// The part of View::k88 that lies inside black bars, or all of it. Bars come in pairs of one width and end in a
// straight edge, which tells them from a night sky.
cv::Rect InsideBlackBars(const Frame& frame);

// The width of the black bar at each side, in pixels of the displayed picture.
struct Bars {
  int left = 0, top = 0, right = 0, bottom = 0;

  bool operator==(const Bars&) const = default;
};

struct BarDetection {
  Bars found;
  cv::Size possible;  // The wider black margin of each pair: a dark scene or a subtitle may hide bars up to this size.
};

// Accurate to a pixel of Detail::k704, and rather too wide than too narrow. Nothing if the frame is blank. Bars of
// unequal width, or a single one, must be pure black but for subtitles, and end in a sharp edge.
std::optional<BarDetection> DetectBars(const Frame& frame);

// InsideBlackBars() for one shot, with hysteresis: bars give way at once to anything that appears in them, but must
// last a while before they count.
class BarTracker {
 public:
  // Takes the frames in order, all of one size.
  cv::Rect Inside(const Frame& frame);

 private:
  cv::Rect inside_;
  cv::Rect candidate_;
  double candidate_since_ = 0;
};

}  // namespace fovea
