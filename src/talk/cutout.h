#pragma once

#include <span>

#include "fovea/frame/frame.h"

namespace fovea {

// A small gray copy of a part of a frame, from the pixels of one level. Its brightness has no fixed scale.
//
// A placement takes the column, the row and 1 of a cell in a grid to the cell's place in the displayed picture.
class Cutout {
 public:
  // Holds the `cells` of a grid, at about a pixel for each. `earlier` is of the same thing a moment ago, or null: both
  // are then equally sharp, if that is possible.
  Cutout(const Frame& frame, Detail detail, const cv::Matx33f& placement, const cv::Rect2f& cells,
         const Cutout* earlier);

  // Fills the first rows of a grid, by bilinear interpolation. The edge of what it holds is repeated.
  void Sample(const cv::Matx33f& placement, int columns, std::span<float> cells) const;

 private:
  cv::Mat1b pixels_;
  cv::Matx33f from_display_;
  int reduction_ = 1;  // A power of 2.
};

}  // namespace fovea
