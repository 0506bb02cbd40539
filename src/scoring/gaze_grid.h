#pragma once

#include <span>
#include <vector>

#include "fovea/frame/gaze_point.h"
#include "fovea/frame/map.h"

namespace fovea {

// Gaze on one video or still.
struct StimulusPoints {
  cv::Size display_size;
  std::vector<GazePoint> points;
};

// The cells on which a picture is scored, and the Gaussian that models the error of eye trackers and of eyes.
class GazeGrid {
 public:
  // Cells are pixels, unless that would make the longer side more than `max_cells`.
  GazeGrid(cv::Size display_size, double sigma_pixels, int max_cells);

  cv::Size size() const { return size_; }

  std::vector<cv::Point> Cells(std::span<const GazePoint> points) const;

  // The histogram of `cells`, blurred: mirrored at the edges and cut off at four sigma.
  Map Blur(std::vector<cv::Point> cells) const;

 private:
  cv::Size display_size_;
  cv::Size size_;
  std::vector<float> kernel_;
};

}  // namespace fovea
