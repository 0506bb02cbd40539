// A picture that is put together from parts of another.
#pragma once

#include <opencv2/core/types.hpp>

namespace fovea {

// One part of the source, and where it is shown. Later panes lie over earlier ones.
struct Pane {
  cv::Rect2d source;  // In pixels of the displayed picture. It may lie between pixels, so that a slow pan is smooth.
  cv::Rect2d output = {0, 0, 1, 1};  // In shares of the output's width and height.

  bool operator==(const Pane&) const = default;
};

// Pane::output in pixels. Each edge is rounded to an even pixel, or to the edge of the output.
cv::Rect OutputPixels(const cv::Rect2d& shares, cv::Size output);

// What fills the output where no pane does.
enum class Backdrop {
  kBlur,  // The first pane's picture, enlarged, blurred and dimmed.
  kBlack,
};

}  // namespace fovea
