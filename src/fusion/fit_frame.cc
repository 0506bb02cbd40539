#include "src/fusion/fit_frame.h"

#include <algorithm>

#include <opencv2/core.hpp>

#include "src/fusion/steps.h"

namespace fovea {
namespace {

int CellOf(float pixel, int pixels, int cells) {
  return std::clamp(static_cast<int>((pixel + 0.5) * cells / pixels), 0, cells - 1);
}

}  // namespace

FitFrame FitFrame::From(std::span<const Map> maps, cv::Size grid, std::span<const GazePoint> gaze,
                        cv::Size display_size, double offset) {
  const cv::Size coarse((grid.width + 1) / 2, (grid.height + 1) / 2);
  FitFrame frame;
  for (const Map& map : maps) {
    Map log = Resample(fusion::LogOf(map, offset, grid), coarse);
    frame.logs.push_back(log -= cv::mean(log));
  }
  Map counts = Map::zeros(coarse);
  for (const GazePoint& point : gaze) {
    ++counts(CellOf(point.pixel.y, display_size.height, coarse.height),
             CellOf(point.pixel.x, display_size.width, coarse.width));
  }
  frame.gaze = ToDensity(counts);
  return frame;
}

}  // namespace fovea
