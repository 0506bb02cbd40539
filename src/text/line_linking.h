// Joins what the text network says of each cell into lines.
#pragma once

#include <vector>

#include <opencv2/core/types.hpp>

namespace fovea {

// A narrow upright cut through a line, in pixels.
struct LineSlice {
  float x = 0;
  float middle = 0, height = 0;
  float left = 0, right = 0;  // Where the line ends, as far as can be seen from here.
  float chance = 0;
};

struct LinkedLine {
  cv::Rect2f box;
  float height = 0;  // Of its letters, which for a tilted line is less than the box's.
  float score = 0;
};

// Takes the slices column by column, from the left. A column may hold several of one line. Lines that are less than
// about their height apart become one. The time is linear in the slices times the lines that cross one column.
std::vector<LinkedLine> LinkSlices(std::vector<std::vector<LineSlice>> columns, float column_width);

}  // namespace fovea
