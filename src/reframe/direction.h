#pragma once

#include <string>
#include <vector>

#include "fovea/reframe/edit_plan.h"

namespace fovea {

struct DirectedPane : Pane {
  std::string subject;
  bool is_caption = false;  // It comes and goes within a segment. Such panes are listed last.
};

// How a director shows one frame.
struct Direction {
  double seconds = 0;
  cv::Size display_size;  // Empty for a frame without a picture, which has nothing else either.
  bool starts_shot = false;
  bool starts_segment = false;  // Until the next, the layout and the outputs of all panes but captions stay.
  Layout layout = Layout::kWindow;
  std::vector<DirectedPane> panes;
  std::string_view reason;  // A literal.
  float confidence = 1;
};

// The window of a crop's direction. Empty for a frame without a picture.
inline cv::Rect WindowOf(const Direction& direction) {
  return direction.panes.empty() ? cv::Rect() : cv::Rect(direction.panes.front().source);
}

}  // namespace fovea
