// The metrics that use a map's values, not only their order, as the MIT/Tuebingen benchmark defines them.
#pragma once

#include <span>

#include "fovea/frame/map.h"

namespace fovea {

struct Scaled;

// A map with its range and moments, which every metric needs. Its values are finite.
class MeasuredMap {
 public:
  explicit MeasuredMap(Map map);

  const Map& map() const { return map_; }

  // The normalised scanpath saliency: the mean at `cells`, in standard deviations above the map's mean. 0 if it is
  // flat.
  double Nss(std::span<const cv::Point> cells) const;

  // The mean of log2 of the map's density at `cells`, over that of a uniform one.
  double BitsOverUniform(std::span<const cv::Point> cells) const;

  // These compare with the blurred gaze, which has the same size.
  double Cc(const MeasuredMap& gaze) const;  // 0 if this map is flat, NaN if `gaze` is.
  double Sim(const MeasuredMap& gaze) const;
  double Kl(const MeasuredMap& gaze) const;  // In nats.

 private:
  Scaled Standardised() const;
  Scaled AsDensity() const;

  Map map_;
  bool flat_ = false;
  float floor_ = 0;  // What is taken off to make it a density: its minimum, if that is negative.
  double mean_ = 0;
  double deviation_ = 0;
};

}  // namespace fovea
