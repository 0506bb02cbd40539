#pragma once

#include <string>
#include <vector>

#include "src/table/gaze/gaze_format.h"

namespace fovea {

// Each name as it is, and then with each unit.
inline std::vector<std::string> WithTimeUnits(const std::vector<std::string>& names) {
  std::vector<std::string> all;
  for (const std::string& name : names) {
    for (const char* unit : {"", "_s", "_sec", "_ms", "_msec", "_us", "_ns"}) all.push_back(name + unit);
  }
  return all;
}

inline double MicrosecondsIn(TimeUnit unit) {
  constexpr double kByUnit[] = {1e6, 1e3, 1, 1e-3};
  return kByUnit[static_cast<int>(unit)];
}

}  // namespace fovea
