#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/table/gaze/gaze_format.h"

namespace fovea {

enum class Quantity { kUnstated, kTime, kFrames, kPixels, kFraction, kLength, kAngle };

// What a column's numbers count.
struct Unit {
  Quantity quantity = Quantity::kUnstated;
  double size = 1;  // In microseconds, whole pictures, metres or degrees.

  bool operator==(const Unit&) const = default;
  std::optional<double> SizeAs(Quantity wanted) const {
    return quantity == wanted ? std::optional(size) : std::nullopt;
  }
};

// Of a cell such as "ms", "[px]" or "(in seconds)".
Unit UnitNamed(std::string_view cell);

// The unit at the end of a column's name, as in "time_ms", "timeMs", "x (mm)" or "Recording timestamp [μs]".
Unit UnitInName(std::string_view name);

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
