#pragma once

#include <vector>

#include "fovea/frame/map.h"

namespace fovea {

// Places on the attention map are in its cells, counted from the centre of the top-left one.
struct Peak {
  cv::Point2f place;
  float height = 0;
};

// The density as the eye sees it: blurred to the size of the fovea and averaged over about 0.1 s.
class Attention {
 public:
  // `density` came `seconds` after the one before, and has its size.
  void Add(const Map& density, double seconds);

  bool empty() const { return map_.empty(); }

  Peak Highest() const;

  // The greatest height among those of `cells` that lie on the map, or 0.
  float HeightWithin(cv::Rect cells) const;

  // Moves the map. What comes into view has no height yet.
  void Shift(cv::Point2f cells);

  // The peak that is reached by walking uphill from `start`.
  Peak Uphill(cv::Point2f start) const;

  // Up to `count` places in the order that an eye would visit them: each is the highest once the surroundings of those
  // before it are inhibited. Places of negligible height are left out.
  std::vector<Peak> Scan(int count) const;

 private:
  Map map_;
};

}  // namespace fovea
