#pragma once

#include <optional>
#include <string_view>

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

}  // namespace fovea
