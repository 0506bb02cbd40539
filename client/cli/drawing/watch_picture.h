#pragma once

#include "client/cli/drawing/overlay_painter.h"
#include "client/head/watcher.h"

namespace fovea {

// Draws what a head saw, with the overlay, beside the screen that it faced, with the outline of its view.
class WatchPainter {
 public:
  WatchPainter();

  // I420, of one size for one head. `screen` is the part of the camera's wall to show.
  Picture Paint(const WatchedFrame& glance, const Camera& camera, cv::Rect screen, Timestamp time);

 private:
  OverlayPainter overlay_;
  cv::Size panel_;  // For the screen. The first picture sets it.
};

}  // namespace fovea
