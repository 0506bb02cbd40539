// Captions that the other panes leave out get panes of their own.
#pragma once

#include <span>

#include "src/reframe/direction.h"
#include "src/reframe/objective.h"

namespace fovea::reframe {

// Around the captions that need a pane, at the picture's top and at its bottom. Empty where there are none.
using CaptionBoxes = std::array<cv::Rect2f, 2>;
CaptionBoxes CaptionsLeftOut(const Moment& moment, std::span<const Viewport> panes, cv::Size picture);

struct CaptionedFrame {
  CaptionBoxes boxes;
  std::span<const SceneLine> lines;  // As they were found on this very frame.
};

// Captions of about one width that follow each other share a pane, so their letters keep one size. There is a frame for
// each direction.
void AddCaptionPanes(std::span<const CaptionedFrame> frames, const Remit& remit, std::span<Direction> directions);

}  // namespace fovea::reframe
