// Mixing saliency maps. A fusion knows its members by name only; the caller computes their maps.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status.h>

#include "fovea/frame/map.h"

namespace fovea {

// The mean of the members' maps is blurred, sharpened, multiplied by a centre bias and mixed with a uniform floor. With
// the defaults it is the mean alone. v1::Fusion mirrors this, and gives each field's range.
struct Fusion {
  struct Member {
    std::string model;  // "name@version", or "name" for its newest version.
    double weight = 1;  // Only the ratios between weights matter. Negative only in a geometric mean.
  };
  // A Gaussian, in shares of the picture's width (x) and height (y).
  struct Center {
    cv::Point2d shift;  // From the middle, to the right and down.
    cv::Point2d sigma;
  };

  static constexpr double kMaxBlur = 0.25;
  static constexpr double kMaxSharpening = 100;
  static constexpr double kMaxCenterShift = 0.5;
  static constexpr double kMinCenterSigma = 0.05;
  static constexpr double kMaxCenterSigma = 10;

  std::vector<Member> members;
  // If set, the mean is geometric: it is taken, and blurred, over log(map + geometric_offset).
  std::optional<double> geometric_offset;
  double blur = 0;        // A Gaussian's sigma, as a share of the longer side.
  double sharpening = 1;  // An exponent.
  std::optional<Center> center;
  double floor = 0;  // The share of the whole that is spread evenly.

  // InvalidArgument unless the members differ, one has a weight, and every number is in its range.
  absl::Status Validate() const;
};

// The weights that Azam et al. (2016) set by hand, in their Table 3.
Fusion ManualFusion();

// Fuses `maps`, one for each member and each in [0, 1], on a grid of `size` whose cells are square. The result is
// proportional to the density.
Map Fuse(const Fusion& fusion, std::span<const Map> maps, cv::Size size);

// The 18 fusions among which Azam et al. (2016) search. In each of three configurations every model in turn gets the
// higher of two weights. They are named "search-CONFIGURATION-MODEL".
std::vector<std::pair<std::string, Fusion>> PaperSearchFusions();

}  // namespace fovea
