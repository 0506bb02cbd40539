// Numbers as different countries and programs write them.
#pragma once

#include <optional>
#include <string_view>

namespace fovea {

// What a cell means under either convention. 12.5 has one meaning, 1.234 has two that differ, and text has none.
struct NumberReadings {
  std::optional<double> with_point;
  std::optional<double> with_comma;
};

NumberReadings ReadNumber(std::string_view cell);

// The value of a cell such as 12 or -3.25, which needs no thought about conventions. Fast.
std::optional<double> ReadPlainNumber(std::string_view cell);

bool IsMissingValue(std::string_view cell);

}  // namespace fovea
