#pragma once

#include <optional>
#include <vector>

#include "fovea/frame/map.h"
#include "src/motion/black_bars.h"

namespace fovea {

// All that a crop needs to know of one frame. It takes at most kMaxBytes.
struct CropScene {
  static constexpr size_t kMaxFaces = 32;
  static constexpr int64_t kMaxBytes = 1536;

  double seconds = 0;
  cv::Size display_size;
  bool follows_cut = false;  // Or any other break, after which the window may jump.
  std::optional<BarReading> bars;
  int contrast = 255;  // In gray levels, from the darkest part of the picture to the brightest.
  // The share of the gaze that lies left of each of some evenly spaced lines, from 0 at the picture's left edge to 1 at
  // its right, and likewise from the top. Empty if nothing is salient.
  std::vector<float> gaze_across, gaze_down;
  std::vector<cv::Rect2f> faces;  // In pixels of the displayed picture. At most kMaxFaces.

  // Takes a density of the whole picture, on any grid.
  void SetGaze(const Map& density);
  bool blank() const { return gaze_across.empty(); }
};

}  // namespace fovea
