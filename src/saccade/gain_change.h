#pragma once

#include <optional>
#include <vector>

#include <opencv2/core.hpp>

#include "fovea/saccade/device.h"

namespace fovea {

// How far a move should have shifted the picture by the map, and how far it did.
struct Shift {
  Offset expected;
  Offset seen;

  // Whether they differ by more than noise and a rough map explain.
  bool IsWild() const;
};

// A matrix that multiplies the motors' effect, if it explains the shifts far better than no change does.
std::optional<cv::Matx22d> FindGainChange(const std::vector<Shift>& shifts);

// A picture that has all but stopped moving means a stalled motor or a speck on the lens. Larger commands cure neither.
bool IsPlausibleChange(const cv::Matx22d& change);

}  // namespace fovea
