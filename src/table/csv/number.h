// Numbers as different countries and programs write them.
#pragma once

#include <optional>
#include <string_view>

namespace fovea {

// A cell's value with either decimal mark. 12.5 has one reading, 1.234 has two that differ, and text has none.
struct NumberReadings {
  std::optional<double> with_point;
  std::optional<double> with_comma;
};

NumberReadings ReadNumber(std::string_view cell);

// A fast path for cells such as 12 or -3.25, which mean the same in every locale.
std::optional<double> ReadPlainNumber(std::string_view cell);

bool IsMissingValue(std::string_view cell);

}  // namespace fovea
