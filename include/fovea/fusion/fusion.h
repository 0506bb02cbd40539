// Mixing saliency maps. It knows its members by name only, and takes their maps.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "fovea/frame/map.h"

namespace fovea {

struct Fusion {
  struct Member {
    std::string model;
    double weight = 1;  // Only the ratios between weights matter.
  };
  std::vector<Member> members;

  // InvalidArgument unless the members differ, no weight is negative and one is positive.
  absl::Status Validate() const;
};

// The weights that Azam et al. (2016) set by hand, in their Table 3.
Fusion ManualFusion();

// The weighted mean of `maps`, one for each member, on a grid of `size`.
Map Fuse(const Fusion& fusion, std::span<const Map> maps, cv::Size size);

}  // namespace fovea
