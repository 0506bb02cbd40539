// Line charts as SVG. Texts are not escaped, so they must be the program's own.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <opencv2/core/types.hpp>

namespace fovea {

struct Chart {
  struct Line {
    std::string label;  // For the legend. A line with none is drawn faintly.
    int color = 0;      // An index into a palette of four.
    std::vector<cv::Point2d> points;
  };

  std::string title;
  std::string x_label;
  cv::Rect2d range;  // Lines are cut off outside it.
  std::vector<Line> lines;
};

// Side by side.
std::string ChartsSvg(const std::vector<Chart>& charts);

// A whole file on a white ground.
std::string SvgDocument(cv::Size size, std::string_view body);

// `anchor` is start, middle or end.
std::string SvgText(cv::Point2d at, std::string_view anchor, std::string_view text);

}  // namespace fovea
