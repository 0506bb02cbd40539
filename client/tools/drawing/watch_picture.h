#pragma once

#include "client/head/watcher.h"
#include "client/tools/drawing/overlay_painter.h"

namespace fovea {

// Draws what a head saw, with the overlay, beside the screen that it faced, with the outline of its view.
class WatchPainter {
 public:
  WatchPainter();

  // I420, of one size for one head. `screen` is the part of the camera's wall to show.
  Picture Paint(const Glance& glance, const Camera& camera, cv::Rect screen, Timestamp time);

 private:
  OverlayPainter overlay_;
  cv::Size panel_;  // For the screen. The first picture sets it.
};

}  // namespace fovea
