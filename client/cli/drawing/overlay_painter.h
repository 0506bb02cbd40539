#pragma once

#include <array>
#include <functional>
#include <optional>

#include "client/cli/drawing/overlay.h"
#include "client/cli/drawing/pen.h"
#include "client/cli/drawing/tint.h"

namespace fovea {

// Draws the heat map, faces, the fixations, the gaze point and remembered points on the frames of one stream.
class OverlayPainter {
 public:
  // `from_bgr` takes a column of B, G, R and 1 to the planes' values.
  explicit OverlayPainter(const cv::Matx34f& from_bgr);

  // The planes hold the whole picture, at any scale; the marks' points are pixels of `display_size`.
  void Paint(const OverlayMarks& marks, cv::Size display_size, Timestamp time, OverlayPlanes& planes);

  // For a single picture of `size` in one plane. The result paints a band that starts at row `top`, on any thread.
  // The marks must outlive it.
  std::function<void(cv::Mat& band, int top)> ForBands(const OverlayMarks& marks, cv::Size display_size, cv::Size size);

 private:
  std::optional<Tint> HeatOf(const Map& density, Timestamp time, cv::Size picture_size);

  cv::Matx34f from_bgr_;
  std::array<cv::Mat, 3> colors_;  // By level, for each channel.
  cv::Mat1b opacities_;            // By level.

  // The density, over the uniform one, that gets the hottest colour.
  double hottest_ = 0;
  std::optional<Timestamp> last_time_;
};

// Draws on a single picture, in place.
void PaintStill(const OverlayMarks& marks, cv::Size display_size, cv::Mat3b& bgr);

}  // namespace fovea
