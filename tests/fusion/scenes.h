// Made-up members' maps, and gaze that is drawn from a known fusion of them.
#pragma once

#include <numeric>

#include <opencv2/imgproc.hpp>

#include "fovea/fusion/fusion.h"
#include "src/fusion/fit.h"

namespace fovea {

inline Map Patches(cv::Size grid, cv::RNG& random) {
  Map map(grid / 6);
  random.fill(map, cv::RNG::UNIFORM, 0, 1);
  return UnitRange(Resample(Map(map.mul(map)), grid));
}

// Eight pixels to a cell.
inline std::vector<GazePoint> DrawGaze(const Map& map, int count, cv::RNG& random) {
  std::vector<double> cumulative(map.begin(), map.end());
  std::partial_sum(cumulative.begin(), cumulative.end(), cumulative.begin());
  std::vector<GazePoint> gaze(count);
  for (GazePoint& point : gaze) {
    const auto cell = std::ranges::lower_bound(cumulative, random.uniform(0.0, cumulative.back())) - cumulative.begin();
    point.pixel = cv::Point(static_cast<int>(cell % map.cols), static_cast<int>(cell / map.cols)) * 8 + cv::Point(4, 4);
  }
  return gaze;
}

struct Scene {
  std::vector<Map> maps;
  std::vector<GazePoint> gaze;

  Scene(const Fusion& truth, cv::Size grid, int points, cv::RNG& random) {
    while (maps.size() < truth.members.size()) maps.push_back(Patches(grid, random));
    gaze = DrawGaze(Fuse(truth, maps, grid), points, random);
  }

  FitFrame ForFit() const { return FitFrame::From(maps, maps[0].size(), gaze, maps[0].size() * 8); }
};

inline Fusion KnownFusion() {
  return {.members = {{"a", 0.6}, {"b", -0.15}, {"c", 0.25}, {"d", 0}},
          .geometric_offset = kFitOffset,
          .blur = 0.03,
          .sharpening = 3,
          .center = Fusion::Center{.shift = {0.04, -0.08}, .sigma = {0.25, 0.17}},
          .floor = 0.15};
}

}  // namespace fovea
