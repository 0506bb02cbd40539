#pragma once

#include <span>

#include "fovea/frame/map.h"

namespace fovea {

inline std::span<const float> Values(const Map& map) {
  if (map.empty()) return {};
  CV_Assert(map.isContinuous());
  return {map.ptr<float>(), map.total()};
}

}  // namespace fovea
