// The ways in which a run of moments could be shown.
#pragma once

#include <string_view>

#include "src/reframe/camera.h"

namespace fovea::reframe {

struct Take {
  Layout layout = Layout::kWindow;
  std::vector<size_t> cameras;  // One for each pane.
  float cost = 0;               // For each second, since a plain window is the easiest to watch.
  std::string_view reason;
};

// Takes share their cameras.
struct Rushes {
  std::vector<Camera> cameras;
  std::vector<Take> takes;

  size_t Add(Camera camera) {
    cameras.push_back(std::move(camera));
    return cameras.size() - 1;
  }
};

// The full-height window that goes wherever the objective takes it.
Camera FreeWindow(const cv::Rect& area, const Remit& remit);

// All of the area, as large as the margins allow.
Camera WholePicture(const cv::Rect& area, const Remit& remit);

// Adds every take that the remit allows and that might be worth having, and at least one.
void ProposeTakes(std::span<const Moment> moments, const cv::Rect& area, const Remit& remit, Rushes& rushes);

}  // namespace fovea::reframe
